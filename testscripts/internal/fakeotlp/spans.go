package fakeotlp

import (
	"encoding/hex"
	"slices"
	"strings"

	service "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
)

// Span is what transcripts match. Attributes nest at their dots, so that a pattern's path reaches them.
type Span struct {
	Name       string         `json:"name"`
	Kind       string         `json:"kind"`
	TraceID    string         `json:"traceId"`
	SpanID     string         `json:"spanId"`
	ParentID   string         `json:"parentId,omitempty"`
	Error      string         `json:"error,omitempty"`
	Attributes map[string]any `json:"attributes"`
	Resource   map[string]any `json:"resource"`

	start, end uint64
	flat       map[string]*common.AnyValue
}

func flatten(export *service.ExportTraceServiceRequest) (spans []Span) {
	for _, resource := range export.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				span := Span{
					Name: s.GetName(), Kind: strings.ToLower(strings.TrimPrefix(s.GetKind().String(), "SPAN_KIND_")),
					TraceID: hex.EncodeToString(s.GetTraceId()), SpanID: hex.EncodeToString(s.GetSpanId()), ParentID: hex.EncodeToString(s.GetParentSpanId()),
					Attributes: nest(s.GetAttributes()), Resource: nest(resource.GetResource().GetAttributes()),
					start: s.GetStartTimeUnixNano(), end: s.GetEndTimeUnixNano(), flat: map[string]*common.AnyValue{},
				}
				if s.GetStatus().GetCode() == trace.Status_STATUS_CODE_ERROR {
					span.Error = s.GetStatus().GetMessage()
				}
				for _, pair := range s.GetAttributes() {
					span.flat[pair.GetKey()] = pair.GetValue()
				}
				spans = append(spans, span)
			}
		}
	}
	return spans
}

func nest(attributes []*common.KeyValue) map[string]any {
	root := map[string]any{}
	for _, pair := range attributes {
		node, path := root, strings.Split(pair.GetKey(), ".")
		for _, step := range path[:len(path)-1] {
			next, ok := node[step].(map[string]any)
			if !ok {
				next = map[string]any{}
				node[step] = next
			}
			node = next
		}
		node[path[len(path)-1]] = plain(pair.GetValue())
	}
	return root
}

func plain(value *common.AnyValue) any {
	switch value.GetValue().(type) {
	case *common.AnyValue_IntValue:
		return value.GetIntValue()
	case *common.AnyValue_DoubleValue:
		return value.GetDoubleValue()
	case *common.AnyValue_ArrayValue:
		var values []any
		for _, element := range value.GetArrayValue().GetValues() {
			values = append(values, plain(element))
		}
		return values
	}
	return value.GetStringValue()
}

// Tree draws the spans, indented under their parents and in the order they started, or by item.
// A span whose parent is missing, or in another trace, is a root.
func Tree(spans []Span) string {
	slices.SortStableFunc(spans, func(a, b Span) int { return int(int64(a.start - b.start)) })
	var tree strings.Builder
	var draw func(span Span, indent string)
	draw = func(span Span, indent string) {
		tree.WriteString(indent + span.Name)
		if span.Error != "" {
			tree.WriteString(" !" + span.Error)
		}
		if span.start == 0 || span.end < span.start {
			tree.WriteString(" (bad times)")
		}
		tree.WriteString("\n")
		children := slices.DeleteFunc(slices.Clone(spans), func(child Span) bool { return !span.parents(child) })
		slices.SortStableFunc(children, func(a, b Span) int { return a.index() - b.index() })
		for _, child := range children {
			draw(child, indent+"  ")
		}
	}
	for _, span := range spans {
		if !slices.ContainsFunc(spans, func(parent Span) bool { return parent.parents(span) }) {
			draw(span, "")
		}
	}
	return tree.String()
}

func (s Span) parents(child Span) bool {
	return child.ParentID == s.SpanID && child.TraceID == s.TraceID
}

func (s Span) index() int { return int(s.flat["subagentd.item.index"].GetIntValue()) }

// Usage is what a backend gets by adding up every span, in the fake model's terms.
type Usage struct {
	InputTokens      int64   `json:"inputTokens"`
	OutputTokens     int64   `json:"outputTokens"`
	CacheReadTokens  int64   `json:"cacheReadTokens"`
	CacheWriteTokens int64   `json:"cacheWriteTokens"`
	TotalTokens      int64   `json:"totalTokens"`
	Cost             float64 `json:"cost"`
}

// Sum adds up the usage of all spans.
func Sum(spans []Span) (sum Usage) {
	for _, span := range spans {
		count := func(name string) int64 { return span.flat["gen_ai.usage."+name+"_tokens"].GetIntValue() }
		sum.InputTokens += count("input") - count("cache_read.input") - count("cache_creation.input")
		sum.OutputTokens += count("output")
		sum.CacheReadTokens += count("cache_read.input")
		sum.CacheWriteTokens += count("cache_creation.input")
		sum.TotalTokens += count("input") + count("output")
		sum.Cost += span.flat["gen_ai.usage.cost"].GetDoubleValue()
	}
	return sum
}
