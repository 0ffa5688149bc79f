package runtime

import (
	"strings"

	json "github.com/goccy/go-json"

	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/structured"
)

const maxCorrections = 2

// outputSchemaOf is the item's schema, else the call's, else nil.
func (p *plan) outputSchemaOf(request protocol.Item) json.RawMessage {
	for _, schema := range []json.RawMessage{request.OutputSchema, p.params.OutputSchema} {
		if len(schema) > 0 && string(schema) != "null" {
			return schema
		}
	}
	return nil
}

// attachSchema compiles an item's outputSchema now, so that a broken one is found before anything is spent.
func (p *plan) attachSchema(planned *item, request protocol.Item) (err error) {
	source := p.outputSchemaOf(request)
	if source == nil {
		return nil
	}
	if planned.agent.Source == protocol.SourceReserved {
		return invalid("%s takes no outputSchema", planned.agent.Name).WithHint("read the result's research, or use another agent")
	}
	if planned.schema = p.schemas[string(source)]; planned.schema == nil {
		if planned.schema, err = structured.Compile(source); err != nil {
			return err
		}
		if p.schemas == nil {
			p.schemas = map[string]*structured.Schema{}
		}
		p.schemas[string(source)] = planned.schema
	}
	if unknown := planned.schema.UnknownKeywords; len(unknown) > 0 {
		planned.diagnostics = append(planned.diagnostics, protocol.Diagnostic{
			Severity: protocol.SeverityWarning, Code: protocol.CodeInvalidParams,
			Message: "outputSchema has unknown keywords, which check nothing: " + strings.Join(unknown, ", "),
			Hint:    `correct their spelling, or begin your own with "x-"`,
		})
	}
	return nil
}

// takeData sets the item's data from an answer, or says why the answer doesn't fit the schema.
func (c *child) takeData(answer llm.Message) (err error) {
	if c.schema != nil {
		c.data, err = c.schema.Parse(c.run.profile.Redact(answer.Text()))
	}
	return err
}

// askCorrection tells the model what is wrong with its answer, or gives the item's fault when it has had its chances.
func (c *child) askCorrection(mismatch error) error {
	if c.corrections == maxCorrections {
		return protocol.Errorf(protocol.CodeOutputInvalid, "after %d corrections the answer still does not match outputSchema: %v", maxCorrections, mismatch).
			WithHint("output has the last answer; simplify the schema, or use another model")
	}
	c.corrections++
	c.append(llm.UserText("Your answer does not match the schema: " + mismatch.Error() + "\n\nReply with the whole corrected JSON value and nothing else."))
	return nil
}
