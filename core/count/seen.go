package count

import (
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// Seen counts events by what they say, to know them again where their ids may have changed.
type Seen map[seenKey]int

type seenKey struct {
	time                           int64
	service, instance, trace, text string
}

func keyOf(e *logs.Event) seenKey {
	return seenKey{e.Time.UnixNano(), e.Service, e.Instance, e.TraceID, e.Text()}
}

// SeenOf never gives nil.
func SeenOf(events []logs.Event) Seen {
	seen := Seen{}
	for i := range events {
		seen[keyOf(&events[i])]++
	}
	return seen
}

// Without deletes events that were seen, each as many times as it was, and uses them up.
func (s Seen) Without(events []logs.Event) []logs.Event {
	if len(s) == 0 {
		return events
	}
	return slices.DeleteFunc(events, func(e logs.Event) bool {
		key := keyOf(&e)
		s[key]--
		return s[key] >= 0
	})
}
