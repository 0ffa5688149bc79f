package profile

import (
	"net/url"
	"slices"
	"strings"
)

// collectorHeaderVariables hold the credentials of an OpenTelemetry collector.
func collectorHeaderVariables() []string {
	return []string{
		"OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS",
		"OTEL_EXPORTER_OTLP_METRICS_HEADERS", "OTEL_EXPORTER_OTLP_LOGS_HEADERS",
	}
}

// collectorSecrets goes by the headers' names: others carry a project's name, which must stay in prose.
func (p *Profile) collectorSecrets() (secrets []string) {
	marks := []string{"auth", "key", "token", "secret", "password", "team", "dsn"}
	for _, variable := range collectorHeaderVariables() {
		for entry := range strings.SplitSeq(p.inherited.get(variable), ",") {
			name, encoded, _ := strings.Cut(entry, "=")
			if slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(strings.ToLower(name), mark) }) {
				value, _ := url.PathUnescape(strings.TrimSpace(encoded))
				_, token, _ := strings.Cut(value, " ")
				secrets = append(secrets, strings.TrimSpace(encoded), value, token)
			}
		}
	}
	return secrets
}
