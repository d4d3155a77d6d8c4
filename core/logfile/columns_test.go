package logfile

import (
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestEachLineHasTheColumnsThatWereLastDeclared(t *testing.T) {
	inFolder(t, "iis.log", "#Fields: date time cs-method cs-uri-stem sc-status time-taken\n"+strings.Repeat("2026-03-10 10:00:00 GET /a 200 500\n", 5000)+
		"#Fields: date time cs-method cs-uri-stem time-taken sc-status\n2026-03-10 10:01:00 GET /b 200 503\n"+
		"#Fields: date time c-ip cs-method cs-uri-stem sc-status time-taken\n2026-03-10 10:02:00 192.0.2.1 GET /c 502 7\n")
	events := must(open(t, paths("iis.log")).Search(t.Context(), logs.Search{Limit: 3})).Events
	statuses := map[string]int{}
	for _, event := range events {
		statuses[event.Route] = event.Status
	}
	equal(t, map[string]int{"GET /a": 200, "GET /b": 503, "GET /c": 502}, statuses)
}
