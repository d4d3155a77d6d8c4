package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse([]byte(text), "/etc/searchops/config.toml", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheExampleLoads(t *testing.T) {
	c, err := Load("../../config.example.toml")
	if err != nil {
		t.Fatal(err)
	}
	prod, _ := c.Source("")
	if prod.PasswordRef != "SEARCHOPS_PASSWORD_prod" || prod.Timeout != 15*time.Second ||
		prod.Endpoints[0].URL() != "https://deploy.example.com/api/v1/current" {
		t.Errorf("prod = %+v", prod)
	}
	if aws := c.Sources["aws"]; aws.AWSRegion != "eu-west-1" || aws.AWSService != "es" {
		t.Errorf("aws = %+v", aws)
	}
	if c.Sources["app"].Fields[logs.RoleTimestamp] != "ts" || c.Web.Enabled {
		t.Errorf("config = %+v", c)
	}
}

func TestEveryCommentedKeyOfTheExampleLoads(t *testing.T) {
	example, err := os.ReadFile("../../config.example.toml")
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for line := range strings.Lines(string(example)) {
		if words := strings.Fields(line); len(words) > 2 && words[2] == "=" && words[1] != "password_ref" {
			line = line[len("# "):]
		}
		text.WriteString(line)
	}
	if c := mustParse(t, text.String()); c.World.RetentionDays != 90 || c.Sources["prod"].CertFile != "/etc/searchops/reader.pem" {
		t.Errorf("config = %+v", c)
	}
}

func TestSearchOrder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", filepath.Join(dir, "home"))
	t.Setenv("XDG_CONFIG_HOME", ".")
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("SEARCHOPS_CONFIG", "")
	expect := func(named, theme string) {
		t.Helper()
		if c, err := Load(named); err != nil || c.Theme != theme || c.Found != (theme != "") || c.DataDir != dir+"/home/.local/share/searchops" {
			t.Errorf("got %+v, %v; want theme %q", c, err, theme)
		}
	}
	write(t, "config.toml", `theme = "current folder"`)
	write(t, "searchops/config.toml", `theme = "current folder"`)
	expect("", "")
	write(t, "home/.config/searchops/config.toml", `theme = "home"`)
	expect("", "home")
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, "xdg"))
	write(t, "xdg/searchops/config.toml", `theme = "xdg"`)
	expect("", "xdg")
	t.Setenv("SEARCHOPS_CONFIG", write(t, "env.toml", `theme = "env"`))
	expect("", "env")
	expect(write(t, "flag.toml", `theme = "flag"`), "flag")
	for _, named := range []string{"missing.toml", dir} {
		if _, err := Load(named); !fault.Is(err, fault.ConfigurationInvalid) {
			t.Errorf("Load(%q): %v", named, err)
		}
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	c := mustParse(t, "\uFEFF[sources.\"生产\"]\r\npaths = ['~/a.log', 'logs/*.log', '/b.log']\r\n")
	source, err := c.Source("")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"/home/ada/a.log", "/etc/searchops/logs/*.log", "/b.log"}, source.Paths); diff != "" || source.Provider != ProviderFiles {
		t.Error(source.Provider, diff)
	}
}

func TestRefusalsNameTheKeyAndNeverTheValue(t *testing.T) {
	const (
		source   = "[sources.a]\nurl = 'https://a.example'\n"
		world    = "[world.sources.w]\nbase_url = 'https://w.example'\n[world.sources.w.endpoints.e]\n"
		endpoint = world + "path = '/x'\nfields.v = '/v'\n"
	)
	for text, want := range map[string]string{
		source + "password = 'canary'":                       "sources.a.password is a literal secret",
		source + "password = canary":                         "line 3, at sources.a.password",
		source + "password = 'x'canary":                      "line 3",
		source + "token = 7770000000000000000000777":         "line 3",
		source + "command = ['canary']":                      "sources.a.command is set together with url",
		"[sources.a]\nprovider = 'command'":                  "sources.a.command is missing",
		"[sources.a]\ncommand = 'kubectl canary'":            "sources.a.command",
		source + "index\u00a0= 'canary'":                     "no-break space",
		source + "index = “canary”":                          "typographic quote",
		"```toml\n" + source:                                 "Markdown fence",
		"theme = 'canary'\rdefault_source = 'a'":             "CR alone",
		source + "idnex = 'canary'":                          "sources.a.idnex is not a known key",
		source + "url = 'canary'":                            "defined twice",
		source + "password_ref = 'canary!'":                  "sources.a.password_ref",
		source + "username = 'bob:canary'":                   "sources.a.username",
		source + "auth = 'canary'":                           "sources.a.auth has an unknown value",
		source + "header = 'X-Key: canary'":                  "sources.a.header",
		source + "timeout = 15":                              "sources.a.timeout is out of range",
		source + "timeout = 'canary'":                        "sources.a.timeout",
		source + "proxy = 'http://u:canary@p.example'":       "sources.a.proxy",
		source + "profile = 'canary'":                        "sources.a.profile names no profile",
		source + "timezone = 'canary'":                       "sources.a.timezone",
		source + "paths = ['x']":                             "both url and paths",
		source + "key_file = 'k'":                            "without cert_file",
		source + "related = ['w/e']":                         "sources.a.related",
		source + "token_ref = 'A'\ntoken_command = ['x']":    "together with token_ref",
		"default_source = 'b'\n" + source:                    "default_source names no source",
		"[sources.a]\nurl = 'https://u:canary@a.example'":    "holds a user name or password",
		"[sources.a]\nurl = 'https://a.example?k=canary'":    "has a query",
		"[sources.a]\nurl = 'http://a.example'":              "plain HTTP",
		"[sources.a]\nurl = 9200":                            "sources.a.url",
		"[sources.a]":                                        "sources.a.url is missing",
		"[[sources]]\nname = 'a'":                            "sources must be a table",
		"[web]\napi_keys = ['canary']":                       "web.api_keys is a literal secret",
		"[web]\nkey_refs = ['tvly-canary']":                  "web.key_refs",
		"[web]\nmax_results = 21":                            "web.max_results is out of range",
		"[web]\ntimeout = '9s'\ncall_timeout = '1s'":         "web.call_timeout",
		"\xff\xfet\x00h\x00":                                 "UTF-16",
		world + "path = '/x'":                                "fields is missing",
		world + "path = '//canary'\nfields.v = '/v'":         "e.path",
		world + "path = '/a/%2e%2e/b'\nfields.v = '/v'":      "e.path",
		world + "path = '/x?k=canary'\nfields.v = '/v'":      "e.path",
		endpoint + "fields.w = 'w'":                          "fields.w is not a JSON Pointer",
		endpoint + "fields.w = {pointer = '/w', needed = 1}": "fields.w",
		endpoint + "query = ['a']":                           "query must be a table",
		endpoint + "query.api_key = {default = 'canary'}":    "literal secret",
		endpoint + "query.n = {type = 'enum'}":               "do not fit its type",

		endpoint + "query.n = {type = 'integer', max = 5, default = 6}":                                                  "default must be at most 5",
		source + "related = ['w/e']\n" + endpoint + "query.n = {required = true}":                                        "needs a value for n",
		"[sources.a-b]\nurl = 'https://a.example'\nauth = 'bearer'\n[sources.a_b]\nurl = 'https://b'\nauth = 'bearer'\n": "defaults to SEARCHOPS_TOKEN_a_b",
	} {
		_, err := Parse([]byte(text), "config.toml", "")
		if !fault.Is(err, fault.ConfigurationInvalid) {
			t.Errorf("%q: %v", text, err)
			continue
		}
		got := fault.From(err)
		if said := got.Message + got.Hint; !strings.Contains(got.Message, want) || got.Hint == "" || strings.Contains(said, "canary") || strings.Contains(said, "777") {
			t.Errorf("%q\n got %+v\nwant %s", text, *got, want)
		}
	}
}

func TestAdHocUsesOnlyItsOwnVariables(t *testing.T) {
	for _, c := range []struct{ username, password, token, auth, state string }{
		{"", "", "", AuthNone, "none"},
		{"bob", "", "", AuthBasic, "missing"},
		{"bob", "pw", "", AuthBasic, "configured"},
		{"", "", "tk", AuthBearer, "configured"},
	} {
		t.Setenv("SEARCHOPS_USERNAME", c.username)
		t.Setenv("SEARCHOPS_PASSWORD", c.password)
		t.Setenv("SEARCHOPS_TOKEN", c.token)
		source, err := AdHoc("http://localhost:9200/es", Access{})
		if err != nil || source.Auth != c.auth || source.CredentialState() != c.state {
			t.Errorf("%+v gave %+v, %v", c, source, err)
		}
	}
}

func TestAddSourceKeepsTheRestOfTheFile(t *testing.T) {
	const old = "# mine\r\n[sources.first] # the first\r\npaths = ['a.log']"
	dir := t.TempDir()
	link := filepath.Join(dir, "config.toml")
	if err := os.Symlink(write(t, filepath.Join(dir, "dotfiles/real.toml"), old), link); err != nil {
		t.Fatal(err)
	}
	c, err := Load(link)
	if err != nil {
		t.Fatal(err)
	}
	for _, bad := range []Source{{Name: "first", Paths: []string{"b"}}, {Name: "b", URL: "https://u:p@b.example"}, {Paths: []string{"b"}}} {
		if _, err := c.AddSource(t.Context(), bad); !fault.Is(err, fault.ConfigurationInvalid) {
			t.Errorf("%+v: %v", bad, err)
		}
	}
	c, err = c.AddSource(t.Context(), Source{Name: "eu prod", URL: "https://b.example", Connection: Connection{Username: `a"b`}})
	if err != nil || c.Sources["eu prod"].PasswordRef != "SEARCHOPS_PASSWORD_eu_prod" {
		t.Fatal(c, err)
	}
	got, _ := os.ReadFile(filepath.Join(dir, "dotfiles/real.toml"))
	want := "default_source = \"first\"\r\n\r\n" + old + "\r\n\r\n[sources.\"eu prod\"]\r\nurl = \"https://b.example\"\r\nusername = \"a\\\"b\"\r\n"
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestAddSourceMakesTheFirstFile(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("SEARCHOPS_CONFIG", "")
	c, _ := Load("")
	if _, err := c.AddSource(t.Context(), Source{Name: "a", URL: "http://localhost:9200"}); err != nil {
		t.Fatal(err)
	}
	if c, err := Load(""); err != nil || c.DefaultSource != "a" {
		t.Error(c, err)
	}
}

func FuzzParse(f *testing.F) {
	example, _ := os.ReadFile("../../config.example.toml")
	f.Add(string(example))
	f.Add("sources.a = 1\nworld.sources.w = { base_url = 'https://w', endpoints.e = { path = '/', fields.v = '/v', query.n = {} } }")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse([]byte(text), "config.toml", ""); err != nil && (!fault.Is(err, fault.ConfigurationInvalid) || fault.From(err).Hint == "") {
			t.Errorf("%#v", err)
		}
	})
}
