package redact

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

// hidden marks each secret as «secret».
var hidden = []string{
	`login db_password=«hunter2» user=bob`,
	`PGPASSWORD=«pw» psql`,
	`password = «swordfish»`,
	`password: «swordfish» was rejected`,
	`password=«a,b;c&d!» next=1`,
	`Config(password=«hunter2», port=1)`,
	`Server=db;Pwd=«hunter2»;Database=x`,
	`GET /v1?api_key=«abc123»&page=2 200`,
	`redirect=%2Fcb%3Faccess_token%3D«abc123»`,
	`https://b.example/x?sv=1&sig=«abc%2B»&se=2`,
	`x-api-key: «abcdef» rejected`,
	`secret: «swordfish»`,
	`token: «9f8e7d6c» for bob`,
	`{"password":"«two \"quoted\" words»","user":"bob"}`,
	`{"body":"{\"clientSecret\":\"«a\\\"b»\",\"n\":1}"}`,
	`{"msg":"token=«abc»","n":1}`,
	`{"pin_password":«1234»,"n":1}`,
	`{"credentials":«{"user":"a}","pass":"b"}»,"n":1}`,
	`{'password': b'«hunter2»'}`,
	`{:password=>"«hunter2»"}`,
	`user[password]=«hunter2»`,
	`password="«cut short»`,
	`password=«{noop}hunter2»`,
	`map[Authorization:«[Bearer abc]» Host:[x]]`,
	`Authorization: Bearer «abc»`,
	`authorization=Basic «dXNlcjpwYXNz»`,
	`Authorization: Digest «username="a", response="b"»`,
	`sent Bearer «abc.DEF-123» to the gateway`,
	`sent Basic «dXNlcjpwdw==» upstream`,
	`Cookie: «sid=abc; theme=dark» from 10.0.0.1`,
	`dial postgres://app:«p@ssw0rd»@db:5432/shop failed`,
	`dial amqp://app:«a/b+c»@mq failed`,
	`redis://:«hunter2»@cache:6379`,
	`jwt «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln-_x».`,
	"key «-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----» loaded",
	"key «-----BEGIN PRIVATE KEY-----\nMIIE»",
	`using «sk-proj-abcDEF123456» and «tvly-dev-abc123def456» and «AKIAIOSFODNN7EXAMPLE»`,
	`run mysql --password «hunter2» --host db`,
	`API key: «9f8e7d6c5b4a»`, `bad api key «9f8e7d6c5b4a» given`, `token «abcDEF1234567890» rejected`, `the password is «hunter2».`,
	`CREATE USER bob WITH PASSWORD '«two words»';`, `CREATE USER bob IDENTIFIED BY '«x»';`, `sent Bearer «abcdefghijkl»`,
	`curl -s -u bob:«hunter2» https://a.example`, `app:«hunter2»@tcp(db:3306)/shop`, `[("x-api-key", "«abc»"), ("host", "a")]`,
	`https://«0123456789abcdef0123456789abcdef»@a.example/1`, `https://hooks.slack.com/services/«T0/B0/XyZ» failed`,
	`Authorization: Splunk «abc123def»`, `/cart;jsessionid=«ABC123»`, "\x1b[36mpassword\x1b[0m=«hunter2» next=1",
	`<db:password>«hunter2»</db:password>`,
}

var kept = []string{
	"token expired", "Invalid token: expired", "Failed password for root from 10.0.0.1 port 22",
	"cannot refresh token: dial tcp 10.0.0.1:443: connection refused",
	"invalid credentials: account locked", "Access denied for 'bob' (using password: YES)",
	"Bearer token missing", "Basic authentication failed", `WWW-Authenticate: Basic realm="shop"`,
	"Authorization: Bearer token is missing", "token_count=12 max_tokens=5 bypass=on pass=3",
	"trace_id=4bf92f3577b34da6a3ce929d0e0e4736 sha=da39a3ee5e6b4b0d3255bfef95601890afd80709",
	"at com.shop.token.Validator: failed", "Token::parse failed", "[token]: refreshed",
	"TTY=pts/0 ; PWD=/home/bob ; USER=root", "password= user=bob", "token=null has_password=true",
	"https://example.com:8443/users/a@b.example", "http://[::1]:80/a@b", "ssh://git@example.com/repo",
	"task-1234567890123 on sk-payment-worker", "-----BEGIN CERTIFICATE-----",
	"cannot hash password: bcrypt: too long", "cannot fetch access_token: dial tcp", "Failed to get token: 401 Unauthorized",
	"Unexpected token: <", "open /etc/passwd: operation not permitted", "connect to auth-token:8080", `secret "db-login-v2" not found`,
	"password is required", "duplicate key 9f8e7d6c5b4a3928", "docker run -u 1000:1000", "Bearer realm refused", "Bearer authorization failed",
	"password=<*>", "password '<*>'", "password=<*> user=<*>", `"token":"<hex>"`, "Bearer <token>", "Authorization: Bearer <*>",
	"postgres://<*>:<*>@<ip>:<port>", "password=******", "token=[REDACTED]", "password=[redacted],", "",
}

func TestTextHidesSecrets(t *testing.T) {
	for _, marked := range hidden {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := regexp.MustCompile("«[^»]*»").ReplaceAllString(marked, Mask)
		if got := Text(text); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestTextKeepsEverythingElse(t *testing.T) {
	for _, text := range kept {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestRegisteredSecretsAreHiddenInEveryForm(t *testing.T) {
	t.Cleanup(func() { registered.forms.Store(nil) })
	const own = `c@nary "pw"/1?`
	Register(own)
	Register("tiny")
	for _, form := range []string{own, url.QueryEscape(own), `c@nary \"pw\"/1?`, base64.RawStdEncoding.EncodeToString([]byte(own))} {
		if got := Text("echo x" + form + "y"); got != "echo x"+Mask+"y" {
			t.Errorf("form %q gave %q", form, got)
		}
	}
	Register("password")
	if got := Text("password=other"); got != "password="+Mask {
		t.Errorf("a secret that is a key's name gave %q", got)
	}
	if got := Text("tiny destiny"); got != Mask+" destiny" {
		t.Errorf("a short secret gave %q", got)
	}
}

func TestSecretKey(t *testing.T) {
	for want, names := range map[bool]string{
		true: "password db_password DB_PASS x-api-key apiKey api.key password.keyword http.headers.Authorization " +
			"credentials.user clientSecret userPwd aws_secret_access_key set-cookie password2 password_hash /auth/token",
		false: "message key cache_key token_count max_tokens bypass trace.id passenger secretary author hash value",
	} {
		for name := range strings.FieldsSeq(names) {
			if SecretKey(name) != want {
				t.Errorf("SecretKey(%q) = %v", name, !want)
			}
		}
	}
}

const ordinaryLine = `2026-03-10T10:15:34.782Z ERROR payment-api Connection refused to 10.0.40.151:6381 trace_id=4bf92f3577b34da6 attempt=3`

func TestOrdinaryTextCostsNoAllocation(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { Text(ordinaryLine); SecretKey("kubernetes.labels.appKey") }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzText(f *testing.F) {
	for _, text := range append(hidden, kept...) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		once := Text(text)
		if twice := Text(once); twice != once {
			t.Errorf("not idempotent: %q, then %q", once, twice)
		}
		if got := Text("db_password=c4nary " + text); strings.Contains(got, "=c4nary ") && !strings.Contains(text, "c4nary") {
			t.Errorf("leaked: %q", got)
		}
	})
}

// BenchmarkText shows by its rates that repeating a prefix of a secret costs no more than linear time.
func BenchmarkText(b *testing.B) {
	for _, unit := range []string{
		ordinaryLine, "token:", "token: a ", "pass=1,", "a://b:", "eyJhbGciOi-", "AIza-", "sk-", "--", "<token>", "Bearer ",
		`token="`, "token=[", "-----BEGIN ", "a:", "token=null&", "a%3D", "cookie: ", "token a ", "key ", "/token: ", "authorization:a ", "m=", `',`, "a:b@",
		"a_key=", "value:", "name=token value=null ", " -p ", " -u a -p 1", "AUTH ", "password: a ", "cookie=a;", "%25", "%3D", `\x22`, "<a ", "<password>a", "SG.", "a_key_", "/token",
		`"token",`, "a.", "password(", "Bearer a=b", "failed to get token: ", "password=null ", "token:[a", "::", "a://", "password ", "cookie=0;", "authorization: digest is ", " ", "\\", "token=Error(\"", "token=[\"is a\",", "token=(a ", "=]",
		"token: ", "a/", "$2b$", "is ", "(a) values (", "(token) values ('", "net use ", "Duplicate entry '", " --user a:", "a_", "; name=\"token\"\n\n", ":aB1aB1aB1aB1@", "a/aaaaaaaaaaaaaaaaaaaaaaaa",
	} {
		text := strings.Repeat(unit, 1<<18/len(unit))
		b.Run(unit[:min(len(unit), 12)], func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Text(text)
			}
		})
	}
}
