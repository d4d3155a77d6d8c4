package world

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
)

// Observation is what an endpoint said at one moment, redacted and bounded.
type Observation struct {
	// ID is set once the observation is stored as a snapshot.
	ID         string    `json:"id,omitempty"`
	Source     string    `json:"source"`
	Endpoint   string    `json:"endpoint"`
	ObservedAt time.Time `json:"observedAt"`
	// Data is an object of the values by alias, with sorted keys and numbers as they were sent.
	Data       json.RawMessage `json:"data"`
	Provenance Provenance      `json:"provenance"`
	// ContentHash covers Data as it was before anything was cut.
	ContentHash   string `json:"contentHash"`
	BytesReceived int    `json:"bytesReceived"`
	LatencyMs     int64  `json:"latencyMs"`
	HTTPStatus    int    `json:"httpStatus"`
	// Truncated is set only when a limit here dropped data, never for the server's own paging.
	Truncated         bool            `json:"truncated"`
	TruncationReasons []string        `json:"truncationReasons"`
	Cuts              []Cut           `json:"cuts,omitempty"`
	Warnings          []fault.Warning `json:"warnings"`
}

// Provenance says what was asked.
type Provenance struct {
	Method string            `json:"method"`
	URL    string            `json:"url"`
	Params map[string]string `json:"params"`
	Fields []string          `json:"fields"`
}

// Cut names a field that is shortened or left out. The hash of its whole value
// lets a diff notice a change in the part that is gone.
type Cut struct {
	Field  string `json:"field"`
	Reason string `json:"reason"`
	Hash   string `json:"hash"`
}

// take fills in the data from a redacted document.
func (o *Observation) take(document any, endpoint *config.Endpoint, aliases []string) error {
	values := map[string]any{}
	var missing []string
	for _, alias := range aliases {
		field := endpoint.Fields[alias]
		value, found := resolve(document, field.Pointer)
		switch {
		case found:
			values[alias] = value
		case field.Required:
			return fault.New(fault.FieldNotFound, "the answer of %s lacks the required field %s", endpoint, alias).
				WithHint("The API may have changed; check that field's pointer in the configuration.")
		default:
			missing = append(missing, alias)
		}
	}
	values, _ = redacted(values).(map[string]any) // an alias can name a secret too
	o.Provenance.Fields, o.ContentHash = aliases, hash(values)
	for i, alias := range slices.Sorted(maps.Keys(values)) {
		if i >= maxFields {
			o.drop(values, alias, countLimit)
		} else if pruned, cut := prune(values[alias], maxDepth); cut {
			o.noteCut(alias, values[alias], valueLimit)
			values[alias] = pruned
		}
	}
	o.keepWithin(values, maxDataBytes)
	for i, alias := range missing {
		if i == maxWarnings-1 && len(missing) > maxWarnings {
			o.Warnings = append(o.Warnings, fault.Warn(string(fault.FieldNotFound), "The answer also lacks %s.", strings.Join(missing[i:], ", ")))
			break
		}
		o.Warnings = append(o.Warnings, fault.Warn(string(fault.FieldNotFound), "The answer lacks the field %s.", alias))
	}
	return nil
}

// keepWithin sets Data, dropping the largest fields first so that one of them
// does not cost all the others.
func (o *Observation) keepWithin(values map[string]any, limit int) {
	aliases, sizes, total := slices.Sorted(maps.Keys(values)), map[string]int{}, len("{}")
	for _, alias := range aliases {
		sizes[alias] = len(alias) + len(`"":,`) + len(encode(values[alias]))
		total += sizes[alias]
	}
	slices.SortStableFunc(aliases, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	for _, alias := range aliases {
		if total > limit {
			total -= sizes[alias]
			o.drop(values, alias, byteLimit)
		}
	}
	o.Data = encode(values)
}

func (o *Observation) drop(values map[string]any, alias, reason string) {
	o.noteCut(alias, values[alias], reason)
	delete(values, alias)
}

func (o *Observation) noteCut(alias string, value any, reason string) {
	if earlier := o.cut(alias); earlier != nil {
		earlier.Reason = reason
	} else {
		o.Cuts = append(o.Cuts, Cut{Field: alias, Reason: reason, Hash: hash(value)})
	}
	if o.Truncated = true; !slices.Contains(o.TruncationReasons, reason) {
		o.TruncationReasons = append(o.TruncationReasons, reason)
	}
}

func (o *Observation) cut(alias string) *Cut {
	if at := slices.IndexFunc(o.Cuts, func(c Cut) bool { return c.Field == alias }); at >= 0 {
		return &o.Cuts[at]
	}
	return nil
}

// Fit drops the largest fields until the observation has at most limit bytes of JSON.
func (o *Observation) Fit(limit int) {
	for values := o.values(); len(values) > 0 && len(encode(o)) > limit; {
		o.keepWithin(values, len(o.Data)-1)
	}
}

func (o *Observation) values() map[string]any {
	values, _ := decode(o.Data).(map[string]any)
	return values
}

// Rows gives each leaf of the data as its path and its text, in order.
func (o *Observation) Rows() (rows [][2]string) {
	var visit func(path string, value any)
	visit = func(path string, value any) {
		before := len(rows)
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				visit(member(path, key), value[key])
			}
		case []any:
			for i, item := range value {
				visit(element(path, i), item)
			}
		}
		if len(rows) == before && path != "" {
			rows = append(rows, [2]string{path, plain(encode(value))})
		}
	}
	visit("", o.values())
	return rows
}
