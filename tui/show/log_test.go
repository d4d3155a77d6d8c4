package show

import (
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/tui/widget"
)

func TestOnlyTheValuesOfSlotsStandOut(t *testing.T) {
	template, err := pattern.Parse("shard 5 lost <num> of 5 replicas")
	if err != nil {
		t.Fatal(err)
	}
	var marked strings.Builder
	for _, span := range slotSpans(template, &logs.Event{Message: "shard 5 lost 5 of 5 replicas"}) {
		if span.Style == widget.Slot {
			span.Text = "[" + span.Text + "]"
		}
		marked.WriteString(span.Text)
	}
	if want := "shard 5 lost [5] of 5 replicas"; marked.String() != want {
		t.Errorf("got %q, want %q", marked.String(), want)
	}
}
