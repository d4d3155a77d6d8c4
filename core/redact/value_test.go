package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestJSON(t *testing.T) {
	deep := func(s string) string { return strings.Repeat(`{"a":[`, 500) + s + strings.Repeat("]}", 500) }
	for raw, want := range map[string]string{
		`{"z":9007199254740993, "a":1.50e+3}`:                                                `{"z":9007199254740993, "a":1.50e+3}`,
		`{"pass\u0077ord" : {"a":["}"]},"b":"token=x <y>"}`:                                  `{"pass\u0077ord" : "[redacted]","b":"token=[redacted] <y>"}`,
		`{"token":12,"has_password":true,"list":["token","kept"]}`:                           `{"token":"[redacted]","has_password":true,"list":["token","kept"]}`,
		`[{"name":"DB_PASSWORD","value":"x"},{"value":"y"}]`:                                 `[{"name":"DB_PASSWORD","value":"[redacted]"},{"value":"y"}]`,
		`[{"value":"x","name":"DB_PASSWORD"}]`:                                               `[{"value":"[redacted]","name":"DB_PASSWORD"}]`,
		`{"args":["run","--token","abc","-v"]}`:                                              `{"args":["run","--token","[redacted]","-v"]}`,
		`{"stripe_key":"Zk3fQ9x1LkD0aBcdEf77","token":"expired","note":"token=\"a","n":"b"}`: `{"stripe_key":"[redacted]","token":"expired","note":"token=\"[redacted]","n":"b"}`,
		`{"password":"cut`:        `"{\"password\":\"[redacted]"`,
		deep(`{"x-api-key":"k"}`): deep(`{"x-api-key":"[redacted]"}`),
	} {
		if got := string(JSON([]byte(raw))); got != want {
			t.Errorf("JSON(%.80s)\n got %.80s\nwant %.80s", raw, got, want)
		}
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a":[1,true,{"token":{"b":"c"}}],"name":"secret","value":"Bearer abc12345"}`)
	f.Fuzz(func(t *testing.T, raw string) {
		if got := JSON([]byte(raw)); raw != "" && !json.Valid(got) {
			t.Errorf("JSON(%q) = %q", raw, got)
		}
	})
}

func TestValueWalksAResult(t *testing.T) {
	type inner struct{ Message string }
	type result struct {
		inner
		Cursor string `redact:"-"`
		List   []*inner
		Fields map[string]string
		Args   map[string]any
		Raw    json.RawMessage
	}
	build := func(secret string) result {
		text := "token=" + secret
		return result{
			inner: inner{text}, Cursor: "token=kept", List: []*inner{{text}, nil},
			Fields: map[string]string{"db.password": secret, "note": text, "env.name": "PORT, TOKEN", "env.value": secret, "port.value": "80", text: "key"},
			Args:   map[string]any{"apiKey": secret, "list": []any{text, 1, inner{text}, nil}},
			Raw:    json.RawMessage(`{"secret":"` + secret + `"}`),
		}
	}
	got, want := build("c4nary"), build(Mask)
	Value(&got)
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(result{})); diff != "" {
		t.Error(diff)
	}
}
