package mapping

import "github.com/segmentio/encoding/json"

// Key is the value of a bucket as text, whatever its type.
type Key string

// UnmarshalJSON keeps a number's digits.
func (k *Key) UnmarshalJSON(raw []byte) error {
	if raw[0] != '"' {
		*k = Key(raw)
		return nil
	}
	return json.Unmarshal(raw, (*string)(k))
}

// Terms is the reply to a terms aggregation without sub-aggregations.
type Terms struct {
	Other   int64 `json:"sum_other_doc_count"`
	Buckets []struct {
		Key   Key   `json:"key"`
		Count int64 `json:"doc_count"`
	} `json:"buckets"`
}

// Keys lists the values.
func (t *Terms) Keys() []string {
	keys := make([]string, len(t.Buckets))
	for i, bucket := range t.Buckets {
		keys[i] = string(bucket.Key)
	}
	return keys
}

// Histogram is the reply to Clock.Histogram.
type Histogram struct {
	Buckets []struct {
		Key   float64 `json:"key"`
		Count int64   `json:"doc_count"`
	} `json:"buckets"`
}

// Extremes is the reply to Clock.Extremes.
type Extremes struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}
