package guard

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/searchops-dev/searchops/core/redact"
)

// RedactKeys hides the secrets among the keys in the answer to the aggregations. A key
// stands apart from its field's name, which may be what tells that it is one.
func (c *Checked) RedactKeys(answer json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	var parsed object
	if decoder.Decode(&parsed) != nil || !redactKeys(c.aggs, parsed) {
		return answer
	}
	hidden, _ := json.Marshal(parsed) // what was decoded always encodes
	return hidden
}

// redactKeys walks named aggregations and their answers together, and reports whether it hid anything.
func redactKeys(aggs any, answers object) (changed bool) {
	named, _ := aggs.(object)
	for name, value := range named {
		definition, _ := value.(object)
		terms, _ := definition["terms"].(object)
		field, _ := terms["field"].(string)
		answer, _ := answers[name].(object)
		for _, bucket := range bucketsOf(answer) {
			if key, _ := bucket["key"].(string); redact.Field(field, key) != key {
				bucket["key"], changed = redact.Field(field, key), true
			}
			changed = redactKeys(definition["aggs"], bucket) || changed
			changed = redactKeys(definition["aggregations"], bucket) || changed
		}
	}
	return changed
}

// bucketsOf takes buckets from a list or by their keys. An answer without any, such as a filter's, is one itself.
func bucketsOf(answer object) (buckets []object) {
	listed, _ := answer["buckets"].([]any)
	keyed, _ := answer["buckets"].(object)
	for _, item := range slices.AppendSeq(listed, maps.Values(keyed)) {
		if bucket, ok := item.(object); ok {
			buckets = append(buckets, bucket)
		}
	}
	return append(buckets, answer)
}
