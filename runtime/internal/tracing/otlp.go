package tracing

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	json "github.com/goccy/go-json"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/protobuf/encoding/protowire"
)

// field is one field of an OTLP message, with its number for protobuf and its name for JSON.
// OTLP's generated types would do, but they register their descriptors at every start of the process.
type field struct {
	number protowire.Number
	name   string
	// value is a string, enum, int64, float64, timestamp, id, record or []record.
	value any
}

type (
	record    []field
	enum      uint64
	timestamp int64
	id        []byte
)

const statusError enum = 2

// exportRequest is an ExportTraceServiceRequest. All spans share one resource and scope.
func exportRequest(spans []sdk.ReadOnlySpan) record {
	records := make([]record, len(spans))
	for i, span := range spans {
		records[i] = spanRecord(span)
	}
	return record{{1, "resourceSpans", []record{{
		{1, "resource", record{{1, "attributes", attributeRecords(spans[0].Resource().Attributes())}}},
		{2, "scopeSpans", []record{{
			{1, "scope", record{{1, "name", spans[0].InstrumentationScope().Name}}},
			{2, "spans", records},
		}}},
	}}}}
}

func spanRecord(span sdk.ReadOnlySpan) record {
	traceID, spanID := span.SpanContext().TraceID(), span.SpanContext().SpanID()
	r := record{
		{1, "traceId", id(traceID[:])},
		{2, "spanId", id(spanID[:])},
		{5, "name", span.Name()},
		{6, "kind", enum(span.SpanKind())},
		{7, "startTimeUnixNano", timestamp(span.StartTime().UnixNano())},
		{8, "endTimeUnixNano", timestamp(span.EndTime().UnixNano())},
		{9, "attributes", attributeRecords(span.Attributes())},
		{10, "droppedAttributesCount", enum(span.DroppedAttributes())},
	}
	if parent := span.Parent().SpanID(); parent.IsValid() {
		r = append(r, field{4, "parentSpanId", id(parent[:])})
	}
	if status := span.Status(); status.Code == codes.Error {
		r = append(r, field{15, "status", record{{2, "message", status.Description}, {3, "code", statusError}}})
	}
	return r
}

func attributeRecords(attributes []attribute.KeyValue) []record {
	records := make([]record, len(attributes))
	for i, pair := range attributes {
		records[i] = record{{1, "key", string(pair.Key)}, {2, "value", anyValue(pair.Value)}}
	}
	return records
}

func anyValue(value attribute.Value) record {
	switch value.Type() {
	case attribute.INT64:
		return record{{3, "intValue", value.AsInt64()}}
	case attribute.FLOAT64:
		return record{{4, "doubleValue", value.AsFloat64()}}
	case attribute.STRINGSLICE:
		var values []record
		for _, text := range value.AsStringSlice() {
			values = append(values, anyValue(attribute.StringValue(text)))
		}
		return record{{5, "arrayValue", record{{1, "values", values}}}}
	default:
		return record{{1, "stringValue", value.String()}}
	}
}

// validText keeps one stray byte from making a collector refuse the whole batch.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func (r record) appendProtobuf(b []byte) []byte {
	for _, f := range r {
		tag := func(kind protowire.Type) []byte { return protowire.AppendTag(b, f.number, kind) }
		switch value := f.value.(type) {
		case string:
			b = protowire.AppendString(tag(protowire.BytesType), validText(value))
		case id:
			b = protowire.AppendBytes(tag(protowire.BytesType), value)
		case enum:
			b = protowire.AppendVarint(tag(protowire.VarintType), uint64(value))
		case int64:
			b = protowire.AppendVarint(tag(protowire.VarintType), uint64(value))
		case timestamp:
			b = protowire.AppendFixed64(tag(protowire.Fixed64Type), uint64(value))
		case float64:
			b = protowire.AppendFixed64(tag(protowire.Fixed64Type), math.Float64bits(value))
		case record:
			b = protowire.AppendBytes(tag(protowire.BytesType), value.appendProtobuf(nil))
		case []record:
			for _, element := range value {
				b = protowire.AppendBytes(tag(protowire.BytesType), element.appendProtobuf(nil))
			}
		}
	}
	return b
}

// appendJSON follows OTLP's mapping: ids in hex, enums as numbers, 64-bit integers as strings.
func (r record) appendJSON(b []byte) []byte {
	b = append(b, '{')
	for i, f := range r {
		b = append(strconv.AppendQuote(separate(b, i), f.name), ':')
		switch value := f.value.(type) {
		case string:
			quoted, _ := json.Marshal(validText(value)) // A string always encodes.
			b = append(b, quoted...)
		case id:
			b = strconv.AppendQuote(b, hex.EncodeToString(value))
		case enum:
			b = strconv.AppendUint(b, uint64(value), 10)
		case int64:
			b = strconv.AppendQuote(b, strconv.FormatInt(value, 10))
		case timestamp:
			b = strconv.AppendQuote(b, strconv.FormatInt(int64(value), 10))
		case float64:
			b = strconv.AppendFloat(b, value, 'g', -1, 64)
		case record:
			b = value.appendJSON(b)
		case []record:
			b = append(b, '[')
			for i, element := range value {
				b = element.appendJSON(separate(b, i))
			}
			b = append(b, ']')
		}
	}
	return append(b, '}')
}

func separate(b []byte, position int) []byte {
	if position > 0 {
		return append(b, ',')
	}
	return b
}

// rejectedSpans reads an ExportTraceServiceResponse. A body that isn't one rejects nothing.
func rejectedSpans(body []byte, isJSON bool) int64 {
	if isJSON {
		var response struct {
			PartialSuccess struct {
				RejectedSpans json.RawMessage `json:"rejectedSpans"`
			} `json:"partialSuccess"`
		}
		_ = json.Unmarshal(body, &response)
		count, _ := strconv.ParseInt(strings.Trim(string(response.PartialSuccess.RejectedSpans), `"`), 10, 64)
		return count
	}
	partial, _ := protowire.ConsumeBytes(firstField(body, protowire.BytesType))
	count, _ := protowire.ConsumeVarint(firstField(partial, protowire.VarintType))
	return int64(count)
}

// firstField gives what follows the tag of field 1, when a message begins with it.
func firstField(message []byte, want protowire.Type) []byte {
	if number, kind, size := protowire.ConsumeTag(message); size > 0 && number == 1 && kind == want {
		return message[size:]
	}
	return nil
}
