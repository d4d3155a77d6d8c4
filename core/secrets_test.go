package core_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
)

const token = "Zq8rT2vLx9Km4Np7Wd3Hs6Yb"

func encoded(results ...op.Result) (all string) {
	for _, result := range results {
		text, _ := op.Encode(result)
		all += string(text)
	}
	return all
}

func TestNoSearchSpellsOutASecret(t *testing.T) {
	for _, line := range []string{
		`{"msg":"login password=%s, user bob"}`, `{"msg":"login","user":"bob","password":"%s"}`, `{"msg":"login bob","credentials":{"value":"%s"}}`,
		`level=info msg=login password=%s user=bob`, `level=info msg="login \"bob\"" password="%s\"x"`, `2026-03-10 10:00:00 INFO login bob with token=%s`,
		`{"msg":"login bob","tags":[{"name":"team","value":"a"},{"name":"DB_PASSWORD","value":"%s"}]}`, `{"msg":"login bob","args":["--password","%s"]}`,
		`{"msg":"login bob","attributes":[{"key":"password","value":{"stringValue":"%s"}}]}`, `{"msg":"login bob","error":"bad password: %s"}`,
		`{"log":"{\"msg\":\"login bob\",\"password\":\"%s\"}\n","stream":"stdout","time":"2026-03-10T10:00:00Z"}`,
		`{"msg":"login bob","request":"GET /in?password=%s HTTP/1.1"}`, "2026-03-10 10:00:00 INFO login bob \x1b[36mpassword\x1b[0m=%s",
		"2026-03-10T10:00:00Z stdout F ERROR login bob\n2026-03-10T10:00:00Z stdout F \tat a.B.c(B.java:1) password=%s",
	} {
		for secret, whole := range map[string]int64{"quagmire": 0, token: 1} {
			s := sessionOn(t, fmt.Sprintf(line+"\n", secret))
			for search, want := range map[string]int64{
				secret[:3]: 0, secret[3:]: 0, "=" + secret[:1]: 0, `:"` + secret[:2]: 0, secret: whole, "login bob": 1, "-" + secret[:3]: 1,
			} {
				result := run(t, core.Logs, s, core.LogsInput{Scope: query.Scope{Query: search}})
				if result.Total != want {
					t.Errorf("%q finds %d in %q", search, result.Total, line)
				}
				if result.Total == 0 && !slices.ContainsFunc(result.Warnings, func(w fault.Warning) bool { return w.Code == "secrets_not_searched" }) {
					t.Errorf("%q finds nothing in %q, with the warnings %v", search, line, result.Warnings)
				}
			}
			if shown := encoded(run(t, core.Logs, s, core.LogsInput{Detail: core.Detail{Fields: []string{"*"}}})); strings.Contains(shown, secret) {
				t.Errorf("%q is shown as %s", line, shown)
			}
		}
	}
}

func TestConditionsSeeOnlyWhatIsShown(t *testing.T) {
	s := sessionOn(t, `{"msg":"login password=swordfish, ok","user":"admin","pwd":"admin","STRIPE_KEY":"`+token+`","cookie":"theme=dark; sid=9f86d081884c7d659a2f",`+
		`"tags":[{"name":"team","value":"shop"},{"name":"password","value":"hunter"}]}`+"\n")
	for want, scopes := range [][]query.Scope{{
		{DQL: "message:fish"}, {DQL: "message:login*=sw*"}, {DQL: "STRIPE_KEY:Zq*"}, {DQL: "STRIPE_KEY >= Z"}, {DQL: "STRIPE_KEY <= a"}, {DQL: `message >= "login password=s"`},
		{DQL: "tags.value:hun*"}, {DQL: "tags.value:hunter"}, {Query: `pwd":"admin`}, {Query: "dark"}, {Query: "9f86d081884c7d659a"},
		{Pattern: "login password=sw<*>"}, {Pattern: "login <*>=swordfish, ok"},
	}, {
		{DQL: "message:login*ok"}, {DQL: "STRIPE_KEY:" + token}, {DQL: "STRIPE_KEY:*" + token + "*"}, {DQL: "STRIPE_KEY:*"}, {DQL: "tags.value:shop"}, {DQL: "tags.value:sh*"},
		{Query: "admin"}, {Query: `user":"admin`}, {Query: "9f86d081884c7d659a2f"}, {Query: `"login password=[redacted], ok"`}, {Query: "STRIPE_KEY"},
		{Pattern: "login password=<secret>, ok"}, {Pattern: "log<*> ok"},
	}} {
		for _, scope := range scopes {
			if got := run(t, core.Aggregate, s, core.AggregateInput{Scope: scope}).Total; got != int64(want) {
				t.Errorf("%+v finds %d", scope, got)
			}
		}
	}
	if _, err := core.Logs.Run(t.Context(), s, core.LogsInput{Scope: query.Scope{Where: []string{"message=login password=swordfish, ok"}}}); !fault.Is(err, fault.InvalidParameter) {
		t.Errorf("a guess at the whole message gives %v", err)
	}
}

func TestCountsKeepAValueWithItsName(t *testing.T) {
	var lines strings.Builder
	for i := range 120 {
		tags := []string{`{"key":"team","value":"shop"},{"key":"db.password","value":"swordfish"}`, `{"key":"team","value":"search"}`}[i%2]
		fmt.Fprintf(&lines, `{"time":"2026-03-10T10:%02d:00Z","level":%q,"service":"a","msg":%q,"tags":[%s]}`+"\n", i/2, []string{"error", "info"}[i%2], []string{"lost", "sent"}[i%2], tags)
	}
	s := sessionOn(t, lines.String())
	counts := run(t, core.Aggregate, s, core.AggregateInput{GroupBy: "tags.value"})
	var groups []string
	for _, group := range counts.Groups {
		groups = append(groups, fmt.Sprint(group.Key, " ", group.Count))
	}
	if got := strings.Join(groups, ", "); got != "[redacted] 60, search 60, shop 60" {
		t.Errorf("got %s", got)
	}
	if shown := encoded(
		run(t, core.Aggregate, s, core.AggregateInput{GroupBy: "tags.key,tags.value"}),
		run(t, core.Compare, s, core.CompareInput{Scope: query.Scope{Level: "error"}}), run(t, core.Investigate, s, core.InvestigateInput{}),
	); strings.Contains(shown, "swordfish") {
		t.Errorf("got %s", shown)
	}
}

func TestNoOutputHasTheLastLineOfAKey(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	lines := []string{"VhZGiWPHOtgbKoE=", "Zk3fQ9x1LkD0aBcdEf77Zk3/+fyLTqlV", "gyuLjQw++" + strings.Repeat("n8CXHbzZ0uW", 5)} // without a digit, a piece reads as a word
	for size := 16; size <= 48; size++ {
		key := make([]byte, size)
		_, _ = random.Read(key)
		lines = append(lines, base64.StdEncoding.EncodeToString(key))
	}
	for _, line := range lines {
		s := sessionOn(t, `{"time":"2026-03-10T10:00:00Z","level":"error","msg":"`+line+`"}`+"\n")
		patterns := run(t, core.Patterns, s, core.PatternsInput{})
		shown := encoded(patterns, run(t, core.Logs, s, core.LogsInput{Detail: core.Detail{MaxChars: 12}}), run(t, core.Investigate, s, core.InvestigateInput{}),
			run(t, core.Aggregate, s, core.AggregateInput{GroupBy: "message"}))
		for _, p := range patterns.Patterns {
			shown += encoded(run(t, core.Slots, s, core.SlotsInput{Scope: query.Scope{Pattern: p.Pattern}}))
		}
		for _, piece := range regexp.MustCompile(`\w{6}`).FindAllString(line, -1) {
			if strings.Contains(shown, piece) {
				t.Errorf("%s is shown in %s", piece, shown)
			}
		}
	}
}
