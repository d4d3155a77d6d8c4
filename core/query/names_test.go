package query

import (
	"slices"
	"testing"
)

func TestNames(t *testing.T) {
	for list, want := range map[string][]string{"": nil, "a": {"a"}, "a , b,,a": {"a", "b"}, `"a,b",c`: {"a,b", "c"}, `"a,b`: {`"a`, "b"}} {
		if got := SplitNames(list); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", list, got)
		}
	}
}

func FuzzNames(f *testing.F) {
	f.Add("Billing, EU", ` "x`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if got := SplitNames(JoinNames(a, b)); a != "" && b != "" && a != b && !slices.Equal(got, []string{a, b}) {
			t.Fatalf("got %q", got)
		}
	})
}
