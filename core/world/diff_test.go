package world

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/fault"
)

func compare(t *testing.T, before, after *Observation) (d *Diff, lines []string) {
	t.Helper()
	d, err := Compare(before, after)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range d.Changes {
		before, after := change.Texts()
		lines = append(lines, change.Kind+" "+change.Path+": "+before+" → "+after)
	}
	return d, lines
}

func TestDiffListsChangesByPath(t *testing.T) {
	a := newAPI(t, `fields = { version = "/version", o = "/o", late = "/late" }`)
	before := a.read(t, `{"version":"2.13.5","o":{"big":9007199254740993,"list":[1,2],"type":1,"null":null,"shape":[1],"a.b":true}}`)
	after := a.read(t, `{"late":"","o":{"a.b":false,"big":9007199254740992,"list":[1],"shape":{},"type":"1"},"version":"2.14.0"}`)
	_, got := compare(t, before, after)
	want := []string{
		`added late:  → ""`, `changed o["a.b"]: true → false`, `changed o.big: 9007199254740993 → 9007199254740992`, `removed o.list[1]: 2 → `,
		`removed o.null: null → `, `changed o.shape: [1] → {}`, `changed o.type: 1 → "1"`, `changed version: 2.13.5 → 2.14.0`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if d, _ := compare(t, before, before); !d.Same {
		t.Errorf("against itself: %+v", d)
	}
}

func TestAChangeInWhatWasCutIsNotTheSame(t *testing.T) {
	a := newAPI(t, `fields.v = "/v"`)
	for _, filler := range []string{"1", `"` + strings.Repeat("x", 1000) + `"`} {
		ending := func(last string) *Observation {
			return a.read(t, `{"v":`+strings.TrimSuffix(list(maxItems, filler), "]")+","+last+"]}")
		}
		if d, lines := compare(t, ending("1"), ending("2")); d.Same || len(lines) != 1 || !strings.HasPrefix(lines[0], "changed v: sha256:") || len(d.Warnings) != 1 {
			t.Errorf("%q, %v", lines, d.Warnings)
		}
		if d, lines := compare(t, ending("1"), ending("1")); !d.Same {
			t.Errorf("%q", lines)
		}
		if _, lines := compare(t, a.read(t, `{"v":1}`), ending("1")); !strings.HasPrefix(lines[0], "changed v:") {
			t.Errorf("a field that grew too large: %q", lines)
		}
	}
}

func TestDiffIsBounded(t *testing.T) {
	a := newAPI(t, `fields.v = "/v"`)
	filled := func(letter string) *Observation {
		return a.read(t, `{"v":`+list(3, list(70, `"`+strings.Repeat(letter, 250)+`"`))+`}`)
	}
	d, lines := compare(t, filled("a"), filled("b"))
	if d.Total != 210 || len(lines) != maxChanges || len(d.Changes[0].After) != maxChangeRunes+len(`"…"`) || len(d.TruncationReasons) != 2 {
		t.Errorf("%d of %d, %v", len(lines), d.Total, d.TruncationReasons)
	}
	if d.Fit(5000); len(encode(d)) > 5000 || len(d.Changes) == 0 || d.Total != 210 {
		t.Errorf("fitted to %d bytes", len(encode(d)))
	}
}

func TestDiffComparesOnlyLikeWithLike(t *testing.T) {
	a := newAPI(t, `fields = { a = "/a", b = "/b" }`)
	const body = `{"a":1,"b":2}`
	if d, lines := compare(t, a.read(t, body, "a"), a.read(t, body)); !d.Same || d.Warnings[0].Code != "fields_not_compared" {
		t.Error(lines, d.Warnings)
	}
	other := a.read(t, body)
	other.Endpoint = "other"
	for _, after := range []*Observation{other, a.read(t, body, "b")} {
		if _, err := Compare(a.read(t, body, "a"), after); !fault.Is(err, fault.InvalidParameter) {
			t.Error(err)
		}
	}
}
