package demo

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
)

func written(t *testing.T, scenario string) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, scenario); err != nil {
		t.Fatal(err)
	}
	return &out
}

func investigated(t *testing.T, scenario string) *investigate.Package {
	t.Helper()
	provider, err := logfile.New(logfile.Options{Paths: []string{"-"}, Stdin: written(t, scenario), StdinName: "demo.log"})
	if err != nil {
		t.Fatal(err)
	}
	defer provider.Close()
	p, err := investigate.Run(t.Context(), provider, investigate.Request{Level: logs.Warn, LevelIsDefault: true})
	if err != nil {
		t.Fatal(err)
	}
	if onset := p.Summary.Onset; onset == nil || onset.Sub(start().Add(brokenAt)).Abs() > 10*time.Second || len(p.Warnings) > 0 {
		t.Fatalf("onset %v, warnings %v", onset, p.Warnings)
	}
	return p
}

func TestLogsAreRepeatableJSONInTimeOrder(t *testing.T) {
	for _, scenario := range Scenarios {
		text := written(t, scenario.Name).String()
		if text != written(t, scenario.Name).String() {
			t.Errorf("%s differs between runs", scenario.Name)
		}
		if lines := slices.Collect(strings.Lines(text)); slices.ContainsFunc(lines, func(line string) bool { return !json.Valid([]byte(line)) }) ||
			!slices.IsSortedFunc(lines, func(a, b string) int { return strings.Compare(a[:40], b[:40]) }) {
			t.Errorf("%s has a broken or misplaced line", scenario.Name)
		}
	}
}

func TestOutage(t *testing.T) {
	p := investigated(t, "outage")
	if lead := p.Leads[0]; len(p.Leads) != 1 || lead.Service != "seats" || lead.After == nil || lead.After.To != Scenarios[0].to {
		t.Errorf("the leads are %+v", p.Leads)
	}
	flood, opener := p.Evidence[0], p.Evidence[1]
	if !strings.Contains(flood.Pattern, "SQLTransientConnectionException") || flood.SharedFields[0].Value != Scenarios[0].to {
		t.Errorf("the flood is %+v", flood)
	}
	if !opener.Opens || opener.Count != 3 || !slices.ContainsFunc(p.Evidence, func(e investigate.Evidence) bool { return e.Trend == investigate.Rising }) {
		t.Errorf("the evidence is %+v", p.Evidence)
	}
	if len(p.Quiet) != 1 || !slices.Equal(p.Correlations[0].Services, []string{"edge", "booking", "seats"}) {
		t.Errorf("quiet %+v, traces %+v", p.Quiet, p.Correlations)
	}
}

func TestSilentFailure(t *testing.T) {
	p := investigated(t, "silent")
	if slices.ContainsFunc(p.Evidence, func(e investigate.Evidence) bool { return e.Trend != investigate.Steady }) {
		t.Errorf("the evidence is %+v", p.Evidence)
	}
	if len(p.Leads) != 1 || p.Leads[0].Service != "notifier" {
		t.Errorf("the leads are %+v", p.Leads)
	}
	if len(p.Quiet) != 2 || p.Quiet[0].Service != "notifier" || !p.Quiet[1].WholeService {
		t.Errorf("quiet %+v", p.Quiet)
	}
}

func TestSlowReplicas(t *testing.T) {
	p := investigated(t, "slow")
	if len(p.Leads) != 1 {
		t.Fatalf("leads %+v", p.Leads)
	}
	lead := p.Leads[0]
	if lead.Kind != investigate.KindSlow || lead.Service != "catalog" || lead.After == nil || lead.After.To != "2.5.0" ||
		lead.SharedFields[0].Value != "2.5.0" || !slices.Equal(lead.SeenIn, []string{"edge"}) {
		t.Errorf("got %+v", lead)
	}
}

func TestStatusesStraddleTheRelease(t *testing.T) {
	for _, scenario := range Scenarios {
		before, after := scenario.Statuses()
		var was, is struct{ Version string }
		if json.Unmarshal(before.Document, &was) != nil || json.Unmarshal(after.Document, &is) != nil ||
			was.Version != scenario.from || is.Version != scenario.to || !before.At.Before(start().Add(releasedAt)) {
			t.Errorf("%s at %v, then %s", before.Document, before.At, after.Document)
		}
	}
}

func TestUnknownScenario(t *testing.T) {
	if err := Write(io.Discard, "flood"); !fault.Is(err, fault.InvalidParameter) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkWrite(b *testing.B) {
	for b.Loop() {
		if err := Write(io.Discard, "outage"); err != nil {
			b.Fatal(err)
		}
	}
}
