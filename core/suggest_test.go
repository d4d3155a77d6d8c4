package core

import (
	"testing"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

func TestASuggestionCarriesItsConditionsBesideTheScopes(t *testing.T) {
	s := session.New(config.Empty(t.TempDir()), nil)
	src, err := s.Source("demo")
	if err != nil {
		t.Fatal(err)
	}
	scope := query.Scope{Service: "a,b", Where: []string{"zone=eu"}, DQL: "x:1"}
	got := suggester{s, &target{source: src}, scope}.suggest(investigate.Step{Kind: investigate.StepLogs, Service: "Billing, EU", Where: []string{"durationMs>=500"}})
	const want = `searchops logs --source demo --service '"Billing, EU"' --where zone=eu --where 'durationMs>=500' --dql x:1`
	if got.Command != want {
		t.Errorf("got  %s\nwant %s", got.Command, want)
	}
}
