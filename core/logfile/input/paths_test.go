package input

import (
	"slices"
	"testing"
)

func TestRotationAndExtensionsAreNoPartOfASetsName(t *testing.T) {
	for name, want := range map[string]string{
		"/var/log/cart.log": "/var/log/cart", "cart.log.3.gz": "cart", "cart.log-20260310": "cart", "cart-2026-03-10.2.log.zst": "cart",
		"cart.2026-03-10_10.json": "cart", "web-1.log": "web-1", "syslog.1": "syslog", "cart.v2.log": "cart.v2", "7.log": "7",
		"2026-03-10.log": "2026-03-10", ".log": ".log", "api/0.log.20260310-101534.gz": "api/0",
	} {
		if got := rotationOf(name).set; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestRotatedSetsGoOldestFirst(t *testing.T) {
	want := []string{"a.log.10.gz", "a.log.2.gz", "a.log.1", "a.log", "b-2026-03-09.log", "b-2026-03-10.0.log", "b-2026-03-10.1.log", "b.log"}
	if got := oldestFirst(slices.Sorted(slices.Values(want))); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
