package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

var (
	withKeyword = mapping.Field{Path: "message", Kind: mapping.Text, Words: "message", Whole: "message.keyword", Phrases: true}
	withPhrases = mapping.Field{Path: "message", Kind: mapping.Text, Words: "message", Phrases: true}
	wordsOnly   = mapping.Field{Path: "message", Kind: mapping.Text, Words: "message"}
	cause       = mapping.Field{Path: "error", Kind: mapping.Keyword, Whole: "error"}

	budget = Budget{Page: 200, Few: 1000, Most: 20_000}
)

// sampled mines events from messages, each with a number in place of %d and any cause after a bar.
func sampled(counts map[string]int, fields ...mapping.Field) Input {
	in := Input{Fields: fields, Phrases: fields[0].Phrases, Expensive: true, Room: dsl.MaxClauses}
	miner := pattern.NewMiner(func(dst, src *[]*Event) { *dst = append(*dst, *src...) })
	for text, count := range counts {
		for i := range count {
			message, cause, _ := strings.Cut(strings.ReplaceAll(text, "%d", fmt.Sprint(10000+i)), "|")
			e := &Event{Stored: []string{message, cause}[:len(fields)], Plain: true, Level: logs.Error, InWindow: i%2 == 0, InBaseline: i%2 == 1}
			shape := miner.Add(logs.AppendText(nil, []byte(message), []byte(cause), nil))
			*shape = append(*shape, e)
		}
	}
	groups, _ := miner.Groups()
	for _, mined := range groups {
		group := &Group{Template: mined.Template}
		for _, e := range *mined.Value {
			e.Group, in.Sample = group, append(in.Sample, e)
		}
	}
	in.Latest = in.Sample
	return in
}

func spelled(clause dsl.Object) string {
	text, _ := json.Marshal(clause)
	return string(text)
}

func first(total int64) Progress {
	return Progress{Total: total, Remainder: total, Rounds: 1, Shards: 2}
}

func TestTheNextStep(t *testing.T) {
	flood := map[string]int{"Lost order %d on the way": 90, "Rejected payment %d": 10}
	for name, c := range map[string]struct {
		field mapping.Field
		total int64
		step  Step
		// asks is a part of the first clause.
		asks     string
		blind    bool
		accuracy logs.Accuracy
	}{
		"few are read":                        {field: withKeyword, total: 1000, step: Read},
		"a keyword is matched whole":          {withKeyword, 2000, Sample, `"regexp"`, false, logs.Exact},
		"reading is preferred to words":       {field: withPhrases, total: 20_000, step: Read},
		"words in their order":                {withPhrases, 20_001, Sample, `"on the way"`, true, logs.Matched},
		"reading is preferred to a blind one": {field: wordsOnly, total: 20_000, step: Read},
		"words in any order":                  {wordsOnly, 20_001, Sample, `"operator":"and"`, true, logs.Matched},
	} {
		t.Run(name, func(t *testing.T) {
			step, plan := sampled(flood, c.field).Next(Plan{}, first(c.total), budget)
			if step != c.step || (plan.Blind() != "") != c.blind {
				t.Fatalf("step %d, blind to %q", step, plan.Blind())
			}
			if step == Sample && (len(plan.Clauses) != 2 || !strings.Contains(spelled(plan.Clauses[0].Query), c.asks) || plan.Accuracy(plan.Clauses[0].Group()) != c.accuracy) {
				t.Errorf("%s is %s", spelled(plan.Clauses[0].Query), plan.Accuracy(plan.Clauses[0].Group()))
			}
		})
	}
}

func TestAFewEventsThatNoRegexpTakesAreRead(t *testing.T) {
	long := "Lost parcel %d" + strings.Repeat(" far away", 40)
	for total, blind := range map[int64]bool{30_000: false, 500_000: true} {
		if step, plan := sampled(map[string]int{"Lost order %d": 995, long: 5}, withKeyword).Next(Plan{}, first(total), budget); step != Sample || (plan.Blind() != "") != blind {
			t.Errorf("of %d events: step %d, blind to %q", total, step, plan.Blind())
		}
	}
}

func TestNoClauseTakesASampledEventOfAnotherTemplate(t *testing.T) {
	counts := map[string]int{
		"Connection refused by peer %d": 50, "Connection refused by peer %d and the breaker is open": 2,
		"Primary cannot reach replica": 30, "Replica cannot reach primary": 1, "call failed|context canceled": 20, "call failed|no route": 20, "call failed": 20,
	}
	for _, field := range []mapping.Field{withKeyword, withPhrases, wordsOnly} {
		in := sampled(counts, field, cause)
		_, plan := in.Next(Plan{}, first(1e6), budget)
		var counted []string
		for _, clause := range plan.Clauses {
			counted = append(counted, clause.Group().Template.String())
			for _, e := range in.Sample {
				if e.Group != clause.Group() && clause.holds(e) && !strings.Contains(spelled(clause.Query), `"must_not":[{"term`) {
					t.Errorf("%s takes %q", spelled(clause.Query), e.Stored)
				}
			}
		}
		// Without their order, the words cannot tell the two directions apart.
		if !slices.Contains(counted, "call failed: no route") || slices.Contains(counted, "Primary cannot reach replica") == (field == wordsOnly) {
			t.Errorf("%+v counts %q", field, counted)
		}
	}
}

func TestACauseThatMayBeOverlookedMakesAClauseBlind(t *testing.T) {
	in := sampled(map[string]int{"call %d failed": 50}, withKeyword, cause)
	in.Overlooks = true
	if step, _ := in.Next(Plan{}, first(budget.Most), budget); step != Read {
		t.Errorf("step %d", step)
	}
	if _, plan := in.Next(Plan{}, first(1e6), budget); plan.Blind() == "" {
		t.Error("the plan is not blind")
	}
}

// varied has a template for each of many pairs of words.
func varied(templates, each int) map[string]int {
	counts := map[string]int{}
	word := func(n int) string { return string([]byte{'g' + byte(n%20), 'g' + byte(n/20%20), 'g' + byte(n/400)}) }
	for i := range templates {
		counts[fmt.Sprintf("%sing %sed %sly %%d", word(i), word(i*7+1), word(i*13+2))] = each
	}
	return counts
}

func TestAPlanStaysWithinItsRoom(t *testing.T) {
	for _, room := range []int{10, 60, dsl.MaxClauses} {
		in := sampled(varied(120, 4), withPhrases)
		in.Room = room
		if plan := in.make(Plan{}, options{words: true}); dsl.Leaves(plan.Remainder) > room || room > 10 && len(plan.Clauses) == 0 {
			t.Errorf("%d clauses come to %d of %d", len(plan.Clauses), dsl.Leaves(plan.Remainder), room)
		}
	}
}

func TestALongTailIsNominatedFrom(t *testing.T) {
	counts := varied(400, 2)
	counts["Lost order %d"], counts["Disk %d is full"] = 100, 5
	in := sampled(counts, withKeyword)
	for _, e := range in.Sample {
		if strings.HasPrefix(e.Stored[0], "Disk") {
			e.InWindow, e.InBaseline = true, false
		}
	}
	if step, _ := in.Next(Plan{}, first(1e7), budget); step != GiveUp {
		t.Fatalf("step %d", step)
	}
	var nominees []string
	for _, clause := range in.Nominate(1e7).Clauses {
		nominees = append(nominees, clause.Group().Template.String())
	}
	if len(nominees) != minNominees || nominees[0] != "Lost order <num>" || !slices.Contains(nominees, "Disk <num> is full") {
		t.Errorf("the nominees are %q", nominees)
	}
	rare := in.RareWords()
	for text, want := range map[string]bool{"Lost order <num>": false, "Lost quorum <num>": true} {
		if template, _ := pattern.Parse(text); rare.FindsAll(template) != want {
			t.Errorf("all events of %q have a rare word: %v", text, !want)
		}
	}
}

func TestChunksTouchNoSlot(t *testing.T) {
	for text, want := range map[string][]string{
		"Timed out after <duration> for key session:<hex>":            {"Timed", "out", "after", "for", "key"},
		"Request <num> failed badly ⏎ java.io.IOException ⏎ at a.B.c": {"Request", "failed"},
		"<ip> - <num>": {},
	} {
		template, err := pattern.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := Chunks(template); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
