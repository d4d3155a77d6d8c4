package detect

import (
	"cmp"
	"math"
	"slices"
)

// Group counts the values of fields in some events.
type Group struct {
	Events int64
	// Values counts them by field, then by value.
	Values map[string]map[string]int64
}

// Difference is a value that is more common in one group than in another.
type Difference struct {
	Field, Value string
	Count        int64
	// Share is the part of the group that has the value, and OtherShare that of the other group.
	Share, OtherShare float64
	Surprise          float64
}

// Contrast lists the values that are more common inside than outside beyond chance.
// The one that best tells the groups apart, by the gap between its shares, comes first.
func Contrast(inside, outside Group) (differences []Difference) {
	in, out := float64(inside.Events), float64(outside.Events)
	if in == 0 || out == 0 {
		return nil
	}
	for field, values := range inside.Values {
		threshold := Sure + math.Log(float64(len(inside.Values)*len(values)))
		for value, count := range values {
			with, otherWith := min(float64(count), in), min(float64(outside.Values[field][value]), out)
			surprise := Surprise(with, in, otherWith, out) + Surprise(in-with, in, out-otherWith, out)
			if with/in > otherWith/out && surprise >= threshold {
				differences = append(differences, Difference{field, value, count, with / in, otherWith / out, surprise})
			}
		}
	}
	slices.SortFunc(differences, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(b.Share-b.OtherShare, a.Share-a.OtherShare), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Value, b.Value))
	})
	return differences
}
