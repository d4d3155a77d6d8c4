package op

import (
	"reflect"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
)

// AgentBudget is the size of a result, in bytes, that fits a model's context.
// Gemini CLI cuts a tool's text at 40,000 characters, with what it wraps around it.
const AgentBudget = 38_000

// ResultCut is the code of the warning that a result was made to fit a budget.
const ResultCut = "result_cut"

// fitter is a result that can drop its least valuable parts, and says so.
type fitter interface{ Fit(limit int) }

// warner is a result that takes a warning.
type warner interface{ Warn(...fault.Warning) }

// Fits reports whether a result has at most limit bytes of JSON.
func Fits(result Result, limit int) bool {
	encoded, err := Encode(result)
	return err != nil || len(encoded) <= limit
}

// withinBudget runs an operation so that its result is at most budget bytes, if
// there is a budget. A list is cut by asking again for fewer items, which keeps
// its cursor and its counts true.
func withinBudget[O Result](budget int, input reflect.Value, run func() (O, error)) (O, error) {
	var none O
	sizes := slices.DeleteFunc(paramsOf(input.Type()), func(p Param) bool { return !p.shrink })
	lowered := make([]bool, len(sizes))
	for {
		result, err := run()
		if err != nil {
			return none, err
		}
		if budget == 0 {
			return result, nil
		}
		for i, size := range sizes {
			if w, ok := Result(result).(warner); ok && lowered[i] {
				w.Warn(fault.Warn(ResultCut, "%s was lowered to %d so that the result fits a model's context.", size.Name, size.number(input).Int()))
			}
		}
		if f, ok := Result(result).(fitter); ok {
			f.Fit(budget)
		}
		encoded, err := Encode(result)
		if err != nil || len(encoded) <= budget {
			return result, err
		}
		next := slices.IndexFunc(sizes, func(size Param) bool { return size.number(input).Int() > 1 })
		if next < 0 {
			return none, fault.New(fault.ResponseTooLarge, "the result has %d bytes, more than the %d that fit a model's context", len(encoded), budget).
				WithHint("Ask for less: fewer fields or buckets, no raw mapping, or a narrower scope.")
		}
		const margin = 0.9
		size := sizes[next].number(input)
		size.SetInt(max(1, int64(margin*float64(size.Int())*float64(budget)/float64(len(encoded)))))
		lowered[next] = true
	}
}

// number is the parameter's value in a settled input.
func (p Param) number(input reflect.Value) reflect.Value {
	return reflect.Indirect(input.FieldByIndex(p.index))
}
