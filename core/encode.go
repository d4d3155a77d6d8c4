package core

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
)

// Encode gives the bytes of a result as every interface hands them out: one
// line of JSON, in which no terminal control stands unescaped.
func Encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return escapeC1(out.Bytes()), nil
}

// escapeC1 escapes U+0080 to U+009F, which JSON allows raw and some terminals obey.
func escapeC1(text []byte) []byte {
	if bytes.IndexByte(text, 0xc2) < 0 {
		return text
	}
	const hex = "0123456789abcdef"
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == 0xc2 && i+1 < len(text) && text[i+1] < 0xa0 {
			i++
			out = append(out, '\\', 'u', '0', '0', hex[text[i]>>4], hex[text[i]&15])
		} else {
			out = append(out, text[i])
		}
	}
	return out
}

// fitter is a result that can drop its least valuable parts, and says so.
type fitter interface{ Fit(limit int) }

// warner is a result that takes a warning.
type warner interface{ warn(...fault.Warning) }

// withinBudget runs an operation so that its result is at most budget bytes, if
// there is a budget. A list is cut by asking again for fewer items, which keeps
// its cursor and its counts true.
func withinBudget[O Result](budget int, input reflect.Value, run func() (O, error)) (O, error) {
	var none O
	var lowered *fault.Warning
	for {
		result, err := run()
		if err != nil {
			return none, err
		}
		if budget == 0 {
			return result, nil
		}
		if w, ok := Result(result).(warner); ok && lowered != nil {
			w.warn(*lowered)
		}
		if f, ok := Result(result).(fitter); ok {
			f.Fit(budget)
		}
		encoded, err := Encode(result)
		if err != nil || len(encoded) <= budget {
			return result, err
		}
		if lowered = shrink(input, float64(budget)/float64(len(encoded))); lowered == nil {
			return none, fault.New(fault.ResponseTooLarge, "the result has %d bytes, more than the %d that fit a model's context", len(encoded), budget).
				WithHint("Ask for fewer fields or a narrower scope.")
		}
	}
}

// shrink lowers the input's size parameter, and gives nil if it cannot.
func shrink(input reflect.Value, share float64) *fault.Warning {
	params := paramsOf(input.Type())
	at := slices.IndexFunc(params, func(p Param) bool { return p.shrink })
	if at < 0 {
		return nil
	}
	field := input.FieldByIndex(params[at].index)
	was := int(reflect.Indirect(field).Int())
	if was <= 1 {
		return nil
	}
	now := max(1, int(float64(was)*share*0.9))
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.ValueOf(&now))
	} else {
		field.SetInt(int64(now))
	}
	warning := fault.Warn("result_cut", "%s was lowered to %d so that the result fits a model's context.", params[at].Name, now)
	return &warning
}
