package logs

import "math"

// Drawn is an even sample of Total things, in random order.
type Drawn[T any] struct {
	Items []T
	Total int64
}

// MergeDrawn makes one even sample of about size from the samples of parts that do not
// overlap, by cutting each to the same rate. It keeps the order within each part.
func MergeDrawn[T any](parts []Drawn[T], size int) (merged Drawn[T]) {
	rate := 1.0
	for _, part := range parts {
		if merged.Total += part.Total; part.Total > 0 {
			rate = min(rate, float64(len(part.Items))/float64(part.Total), float64(size)/float64(merged.Total))
		}
	}
	for _, part := range parts {
		merged.Items = append(merged.Items, part.Items[:int(math.Round(rate*float64(part.Total)))]...)
	}
	return merged
}
