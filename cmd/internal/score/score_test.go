package main

import (
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/investigate"
)

func TestAgreement(t *testing.T) {
	// One group is right, one is split, and one is merged with a part of that.
	ga, fga := agreement([]string{"a", "a", "b", "b", "c"}, []string{"1", "1", "2", "3", "3"})
	if ga != 0.4 || fga != 1.0/3 {
		t.Errorf("GA %v, FGA %v", ga, fga)
	}
}

func TestMiss(t *testing.T) {
	onset := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	want := truth{Onset: &onset, Within: 20, Service: "^cart$", Says: []string{"refused"}}
	for miss, lead := range map[string]investigate.Lead{
		"":                        {Service: "cart", Since: onset.Add(time.Second), Title: "Connection Refused"},
		"leads with proxy":        {Service: "proxy", Since: onset, Title: "refused"},
		"the onset is off by -9s": {Service: "cart", Since: onset.Add(-9 * time.Second), Title: "refused"},
		"does not say refused":    {Service: "cart", Since: onset, Title: "failed"},
	} {
		if got := want.miss(investigate.Package{Leads: []investigate.Lead{lead}}); got != miss {
			t.Errorf("got %q, want %q", got, miss)
		}
	}
	if calm := (truth{}); calm.miss(investigate.Package{}) != "" || want.miss(investigate.Package{}) != "no lead" {
		t.Error("no lead is right exactly when nothing went wrong")
	}
}
