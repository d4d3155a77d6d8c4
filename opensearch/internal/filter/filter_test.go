package filter

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

func compiler(types map[string]string, named ...string) Compiler {
	return Compiler{Layout: mapping.Of(types, named...)}
}

func spelled(clause dsl.Object) string {
	text, _ := json.Marshal(clause)
	return string(text)
}

func TestWhatTheServerDecides(t *testing.T) {
	c := compiler(map[string]string{
		"@timestamp": "date", "message": "text", "level": "keyword", "service": "keyword", "team": "text", "blob": "wildcard", "event.duration": "double",
	}, "team", "blob", "durationMs")
	c.Levels = Levels{Values: map[string][]string{"level": {"INFO", "Err", "60"}}, AllStated: true}
	for _, test := range []struct {
		filter logs.Filter
		// sure is a part of that clause, and doubt says whether any event must be read.
		sure  string
		doubt bool
	}{
		{logs.MinLevel{Level: logs.Warn}, `{"terms":{"level":["Err","60"]}}`, false},
		{logs.Wildcard{Field: "level", Parts: []string{"in", ""}}, `{"term":{"level":"INFO"}}`, false},
		{logs.Not{Filter: logs.Equals{Field: "service", Value: "a*"}}, `"must_not":[{"term":{"service":"a*"}}]`, false},
		{logs.Contains{Field: "service", Phrase: "a*?"}, `"*a\\*\\?*"`, false},
		{logs.Contains{Field: "blob", Phrase: "a.é"}, `".*[aA]\\.[éÉ].*"`, true},
		{logs.Equals{Field: "team", Value: "payment-api"}, "match_none", true},
		{logs.Compare{Field: "durationMs", Op: logs.AtLeast, Value: "1.5"}, `"gte":1500000`, true},
	} {
		compiled, err := c.Compile(test.filter)
		if err != nil || !strings.Contains(spelled(compiled.Sure), test.sure) || dsl.IsNothing(compiled.Doubtful) == test.doubt || (compiled.Undecided != nil) != test.doubt {
			t.Errorf("%+v is sure of %s and doubts %s: %v", test.filter, spelled(compiled.Sure), spelled(compiled.Doubtful), err)
		}
	}
}

func TestAFilterStaysWithinTheRoom(t *testing.T) {
	c := compiler(map[string]string{"@timestamp": "date", "message": "text", "service": "keyword"})
	var phrases logs.Any
	for i := range 500 {
		phrases = append(phrases, logs.Text{Phrase: fmt.Sprint("lost order ", i)})
	}
	compiled, err := c.Compile(logs.All{logs.Equals{Field: "service", Value: "cart"}, phrases})
	if err != nil || spelled(compiled.Doubtful) != `{"term":{"service":"cart"}}` || !dsl.IsNothing(compiled.Sure) {
		t.Errorf("it doubts %.200s: %v", spelled(compiled.Doubtful), err)
	}
}

func TestMarks(t *testing.T) {
	for name, c := range map[string]struct {
		seen string
		// others must not be taken for that line.
		others []string
	}{
		"a header":  {"2026-03-10 10:00:0%d [exec-1]  INFO 1 --- Placed order", []string{"2026-03-10 10:00:01 [exec-1] ERROR 1 --- no INFO 1 here", "java.lang.X: no info"}},
		"a number":  {`{"time":%d,"level":30,"msg":"done"}`, []string{`{"time":30,"level":50,"msg":"done"}`, `{"time":1,"level":300,"msg":"done"}`}},
		"logfmt":    {`ts=%d level=info msg="an error was handled"`, []string{`ts=1 level=error msg="set level=info failed"`}},
		"in quotes": {`{"msg":"info on %d","level":"info"}`, []string{`{"msg":"info on 1","level":"warn"}`}},
	} {
		var lines []Line
		for i := range minMarked {
			lines = append(lines, Line{fmt.Sprintf(c.seen, i), logs.Info})
		}
		for _, message := range []mapping.Field{{Words: "log"}, {Whole: "log"}} {
			marks := LearnMarks(lines, message, true, dsl.Refusals{})
			for _, text := range append(c.others, fmt.Sprintf(c.seen, 9)) {
				want := text == fmt.Sprintf(c.seen, 9)
				if (marks.Level(text) == logs.Info) != want {
					t.Errorf("%s, in %+v: %q is at %q", name, message, text, marks.Level(text))
				}
				if shape := marks.list[0].shape; shape != "" && regexp.MustCompile("^(?s:"+shape+")$").MatchString(text) != want {
					t.Errorf("%s: %s is wrong about %q", name, shape, text)
				}
			}
		}
	}
}

func TestAMarkThatALineContradictsIsDropped(t *testing.T) {
	lines := []Line{{"INFO a", logs.Info}, {"INFO b", logs.Info}, {"INFO c", logs.Info}, {"INFO Segmentation fault", logs.Error}}
	if marks := LearnMarks(lines, mapping.Field{Words: "log"}, true, dsl.Refusals{}); len(marks.list) > 0 {
		t.Errorf("the marks are %+v", marks.list)
	}
}
