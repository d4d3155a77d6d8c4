package fastjson

import (
	"errors"
	"strings"
	"testing"
)

func TestOnlyTrueNestingIsRefused(t *testing.T) {
	nested := func(opening string, depth int) string {
		return strings.Repeat(opening, depth) + "0" + strings.Repeat("]", depth)
	}
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"at the limit":           {nested("[", maxDepth), nil},
		"side by side":           {"[" + strings.Repeat("{},", 2*maxDepth) + "0]", nil},
		"brackets in a string":   {`"\"` + strings.Repeat("[", 2*maxDepth) + `"`, nil},
		"past the limit":         {nested("[", maxDepth+1), ErrTooDeep},
		"closed within a string": {nested(`["]\\",`, maxDepth+1), ErrTooDeep},
	} {
		var value any
		if err := Unmarshal([]byte(c.text), &value); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
