package op

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/searchops-dev/searchops/core/logs"
)

// InputSchema describes an operation's input.
func InputSchema(op Operation) *jsonschema.Schema {
	object := &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, param := range op.Params() {
		object.Properties[param.Name] = param.schema()
		object.PropertyOrder = append(object.PropertyOrder, param.Name)
		if param.Required {
			object.Required = append(object.Required, param.Name)
		}
	}
	return object
}

// schema leaves out the lengths of texts and lists. They would cost a model more
// than they tell it, and a call past one gets an error that states it.
func (p Param) schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Description: p.Help}
	switch p.Kind {
	case KindText:
		schema.Type = "string"
		for _, choice := range p.Enum {
			schema.Enum = append(schema.Enum, choice)
		}
	case KindInt:
		schema.Type, schema.Minimum = "integer", new(float64(p.Min))
		if p.Max > 0 {
			schema.Maximum = new(float64(p.Max))
		}
	case KindBool:
		schema.Type = "boolean"
	case KindList:
		schema.Type, schema.Items = "array", &jsonschema.Schema{Type: "string"}
	case KindValues, KindJSON:
		// The values are of several types, and some clients refuse a list of types.
		schema.Type = "object"
	}
	if p.Default != "" {
		if schema.Default = json.RawMessage(p.Default); p.Kind == KindText {
			schema.Default, _ = json.Marshal(p.Default) // a string always encodes
		}
	}
	return schema
}

// ResultSchema describes an operation's result. Later versions may add
// properties, so it allows unknown ones.
func ResultSchema(op Operation) (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(op.ResultType().Elem(), &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[json.RawMessage](): {Description: "any JSON value"},
			// A group holds groups, which a schema without references cannot say.
			reflect.TypeFor[logs.Group](): {Type: "object"},
		},
	})
	if err == nil {
		allowAdditions(schema)
	}
	return schema, err
}

func allowAdditions(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
	for _, property := range schema.Properties {
		allowAdditions(property)
	}
	allowAdditions(schema.Items)
	allowAdditions(schema.AdditionalProperties)
}
