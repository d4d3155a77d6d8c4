package opensearch_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

const tillFormat = `
[[format]]
name = "till"
lines = ['%{timestamp}~%{level}~%{instance}~%{message}']
time_format = "%d%m%Y %H%M%S"
levels = { OK = "info", BAD = "error" }
[[format.samples]]
line = '10032026 101534~BAD~till-7~drawer is stuck'
want = { level = "error" }
`

func TestAUsersFormatReadsTheLinesInsideDocuments(t *testing.T) {
	formats, err := parse.LoadFormats(fstest.MapFS{"till.toml": {Data: []byte(tillFormat)}})
	if err != nil {
		t.Fatal(err)
	}
	cluster := connect(t, safehttp.Options{BaseURL: opensearchtest.URL(t)}, opensearch.Options{Formats: formats})
	for _, field := range []string{"log", "message"} {
		var members []string
		for i := range 3000 {
			line := "OK~till-1~sale closed"
			if i%100 == 0 {
				line = "BAD~till-7~drawer is stuck"
			}
			members = append(members, fmt.Sprintf(`%q:"10032026 10%02d%02d~%s"`, field, i/60, i%60, line))
		}
		index := opensearchtest.Load(t, "{}", documents(members...))
		census := take(t, cluster, errorsOf(index))
		if len(census.Patterns) != 1 {
			t.Fatalf("%s: %d patterns", field, len(census.Patterns))
		}
		same(t, field, "drawer is stuck 30", fmt.Sprint(census.Patterns[0].Template, " ", census.Patterns[0].Total().Window.Count))
		same(t, field+" by instance", int64(30), search(t, cluster, in(index).With(logs.Equals{Field: logs.RoleInstance.Explicit(), Value: "till-7"})).Total)
	}
}

func TestACrashReportThatRepeatsItsHeaderIsOneEvent(t *testing.T) {
	var lines []byte
	for _, text := range []string{"  crasher:", "    initial call: a:b/3", "", "    exception exit: timeout"} {
		lines = fmt.Appendf(lines, `{"@timestamp":"2026-03-10T10:15:34.100Z","log":"2026-03-10 10:15:34.100200+00:00 [error] <0.13.0> %s"}`+"\n", text)
	}
	page := search(t, direct(t), in(opensearchtest.Load(t, "{}", lines)))
	same(t, "events", "crasher:", messages(page))
	same(t, "its stack", true, strings.HasSuffix(page.Events[0].Stack, "exception exit: timeout"))
}
