package investigate

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

// follow runs the first suggestion, which must be another investigation.
func follow(t *testing.T, b *logbook, p *Package) *Package {
	t.Helper()
	var step Step
	if len(p.Suggestions) == 0 || json.Unmarshal(p.Suggestions[0].Args, &step) != nil || step.Kind != StepInvestigate {
		t.Fatalf("suggestions: %+v", p.Suggestions)
	}
	request := wholeFile()
	request.Range = step.Range
	return b.investigate(t, request)
}

func TestAWindowInsideAnOutageLooksFurtherBack(t *testing.T) {
	b := busyLogbook()
	b.flow(75, 120, 40, "api", "error", "Connection refused")
	request := secondHour()
	request.Range = minutes(105, 120)
	p := b.investigate(t, request)
	if wantCalm(t, p); p.warning("steady_problems") == "" {
		t.Errorf("warnings: %v", p.Warnings)
	}
	wantOnset(t, follow(t, b, p), at(75), 0)
}

func TestAnEmptyWindowLeadsToTheNearestData(t *testing.T) {
	b := busyLogbook()
	for _, from := range []float64{-600, 600} {
		request := secondHour()
		request.Range = minutes(from, from+15)
		if p := follow(t, b, b.investigate(t, request)); p.Summary.TotalMatches < 20 || p.Summary.Window().Length() != 15*time.Minute {
			t.Errorf("from minute %v: %+v", from, p.Summary)
		}
	}
}

func TestAnEarlierIncidentIsNotSteady(t *testing.T) {
	b := busyLogbook()
	b.flow(30, 40, 20, "jobs", "error", "Relay refused")
	b.flow(90, 120, 100, "api", "error", "Database gone")
	p := b.investigate(t, wholeFile())
	wantOnset(t, p, at(90), 0)
	wantTrends(t, p, map[string]Trend{"Relay": Falling, "Database": New, "hung up": Steady})
	if len(p.Leads) != 2 || !strings.HasPrefix(p.Leads[1].Title, "Relay refused") || p.Leads[1].Until == nil || p.Leads[1].Until.Sub(at(40)).Abs() > 30*time.Second {
		t.Errorf("leads: %+v", p.Leads)
	}
}

func TestRetriesThatMultiplyEverythingAreASurge(t *testing.T) {
	b := busyLogbook()
	if p := b.investigate(t, secondHour()); len(p.Warnings) > 0 {
		t.Errorf("warnings when calm: %v", p.Warnings)
	}
	b.flow(90, 120, 150, "api", "info", "Served a page")
	b.flow(90, 120, 15, "api", "error", "Client hung up")
	if p := b.investigate(t, secondHour()); len(p.Leads) != 1 || p.Leads[0].Kind != KindSurge || p.Leads[0].Service != "api" {
		t.Errorf("leads: %+v", p.Leads)
	}
}
