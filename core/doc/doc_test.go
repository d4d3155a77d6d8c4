package doc_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
)

func report() *doc.Doc {
	d := &doc.Doc{}
	d.Title("3 events")
	d.Facts([2]string{"Source", "prod"}, [2]string{"Index", ""}, [2]string{"Onset", "10:15"})
	d.Table([]doc.Column{{Name: "Service"}, {Name: "Unused"}, {Name: "N", Right: true}, {Name: "Pattern"}}, [][]string{
		{"配送", "", "1,200", "a | <ip>"},
		{"api", "", "7", "two\nlines"},
	})
	d.Bars("Host", "", []doc.Bar{{Label: "a", Count: 60}, {Label: "b", Count: 1}, {Label: "c"}})
	d.Warnings([]fault.Warning{fault.Warn("cut", "see *this*")})
	return d
}

func TestText(t *testing.T) {
	const want = `3 events
Source  prod
Onset   10:15

Service      N  Pattern
配送     1,200  a | <ip>
api          7  two ↵ lines

Host  Events
a         60  ▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇
b          1  ▇
c          0

Warnings
see *this*
`
	if diff := cmp.Diff(want, report().Text(doc.Terminal{})); diff != "" {
		t.Error(diff)
	}
}

func TestMarkdown(t *testing.T) {
	got := report().Markdown()
	for _, want := range []string{"# 3 events\n", "- **Source:** prod\n", "| --- | --: | --- |\n| 配送 | 1,200 | `a \\| <ip>` |\n", "see `*this*`\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func TestLogTextIsNeverMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"# heading":            "`#` heading",
		"- item":               "`-` item",
		"1. item":              "`1.` item",
		"[x](http://e.test)":   "`[x](http://e.test)`",
		"<img src=x> @channel": "`<img` `src=x>` `@channel`",
		"a`b\n```":             "`` a`b `` ↵ ```` ``` ````",
	} {
		d := &doc.Doc{}
		if d.Line(doc.Plain, text); d.Markdown() != want+"\n" {
			t.Errorf("%q: got %q, want %q", text, d.Markdown(), want)
		}
	}
	d := &doc.Doc{}
	if d.Code("```\n# out"); d.Markdown() != "````\n```\n# out\n````\n" {
		t.Errorf("text closed its own fence: %q", d.Markdown())
	}
}

func TestEscapesTakeNoEffectAndHideNothing(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[31mred\x1b[0m [red]":  "red [red]",
		"\x1b]52;c;c2VjcmV0\a rest": "�]52;c;c2VjcmV0� rest",
		"over\rwrite\u202e\u009b":   "over�write��",
	} {
		if got := doc.OneLine(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPercentNeverRoundsAPartAway(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.001: "<1%", 0.5: "50%", 0.999: ">99%", 1: "100%"} {
		if got := doc.Percent(share); got != want {
			t.Errorf("%v: got %s, want %s", share, got, want)
		}
	}
}

func FuzzOneLine(f *testing.F) {
	for _, seed := range []string{"a\x1b[", "\x1b[\x1b[31m[31m", "\xc2\x1b[m\x9b", "a\r\n\tb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := doc.OneLine(text); strings.ContainsFunc(got, unicode.IsControl) || got != strings.ToValidUTF8(got, "") {
			t.Fatalf("%q gave %q", text, got)
		}
	})
}

func TestRowsKeepTheirTonesWhenACellWraps(t *testing.T) {
	long := strings.Repeat("word ", 9) + "end"
	d := &doc.Doc{}
	d.Table([]doc.Column{{Name: "N"}, {Name: "Text", Tones: map[string]doc.Tone{long: doc.Bad}}}, [][]string{{"1", long}})
	want := doc.Row{{Text: "   "}, {Tone: doc.Bad, Text: "word word end"}}
	if diff := cmp.Diff(want, d.Rows(38)[2]); diff != "" {
		t.Error(diff)
	}
}

func TestMillisKeepsAboutThreeDigits(t *testing.T) {
	for ms, want := range map[float64]string{0: "0 ms", 0.416: "0.42 ms", 9: "9 ms", 9.46: "9.5 ms", 412.4: "412 ms", 999.7: "1.0 s", 1310: "1.3 s", 125_000: "2m5s"} {
		if got := doc.Millis(ms); got != want {
			t.Errorf("%v: got %s, want %s", ms, got, want)
		}
	}
}
