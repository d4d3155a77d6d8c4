package pattern

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func checkTemplates(t *testing.T, messages []string, want ...string) {
	t.Helper()
	r := mine(messages)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), r.texts()); diff != "" {
		t.Errorf("%q (-want +got):\n%s", messages, diff)
	}
	checkPartition(t, messages, r)
	for _, template := range r.reparsed(t) {
		checkPredicates(t, template, messages...)
	}
}

// each puts every word of a list, separated by |, in the place of %s.
func each(format, words string) []string {
	var messages []string
	for word := range strings.SplitSeq(words, "|") {
		messages = append(messages, strings.ReplaceAll(format, "%s", word))
	}
	return messages
}

func TestOneMessageHasItsSlots(t *testing.T) {
	for message, want := range map[string]string{
		"Connection refused to 10.0.40.151:6381":                   "Connection refused to <ip>:<port>",
		"dial db.example.com:5432 from fe80::1 port 80":            "dial <host>:<port> from <ipv6> port <port>",
		"took 1m30s, then 12.5µs, then 40 ms for 3.5 MB":           "took <duration>, then <duration>, then <duration> for <size>",
		"key session:deadbeefcafebabe at 0x7f3a, offset -12":       "key session:<hex> at <hex>, offset <num>",
		"Order 123e4567-e89b-12d3-a456-426614174000.":              "Order <uuid>.",
		`read /srv/a-1/b.jpg, C:\Temp\x, ../y and notes.txt.`:      "read <path>, <path>, <path> and <file>.",
		"open /данные/отчёт.pdf failed":                            "open <path> failed",
		"mail to zoë+1@example.co.uk (https://x.io/a?b=1).":        "mail to <email> (<url>).",
		"at 2026-03-10T10:15:34.782+01:00 or 2026-03-10 9:05:27":   "at <time> or <date> <time>",
		"since Sat Jun  8 02:23:10 PDT 2005 or Tue, 10 Mar 2026":   "since <timestamp> or <timestamp>",
		"attempt 3/5 on worker-3, v 1.2.3, nic 00:11:22:aa:bb:cc":  "attempt <ratio> on <id>, v <version>, nic <mac>",
		"ids [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] skipped":              "ids [<list>] skipped",
		"ssh2 with SHA-256 threw com.aws.s3.AmazonS3Exception":     "ssh2 with SHA-256 threw com.aws.s3.AmazonS3Exception",
		"May not read and/or write":                                "May not read and/or write",
		"订单42在 5ms 后失败":                                            "订单<num>在 <duration> 后失败",
		"  spaced \t out\r\n":                                      "spaced out",
		" ":                                                        "<empty>",
		"\x1b[31mERROR\x1b[0m [red] bell\a \xff \u202e":            "<esc>ERROR<esc> [red] bell<U+0007> \ufffd <U+202E>",
		`logged <ip>, \<*> and <b> as "a.*" in $(x) 'y' \n a\ 1 ⏎`: `logged \<ip>, \\\<*> and <b> as "a.*" in $(x) 'y' \n a\ <num> <U+23CE>`,
	} {
		checkTemplates(t, []string{message}, want)
	}
}

func TestStatusCodesSurviveByContext(t *testing.T) {
	for _, format := range []string{
		"Upstream returned HTTP %s for the order", "status=%s", `{"statusCode":%s}`, "http_status: %s", "failed with code %s",
		"backend responded with %s", "gateway returned %s for us", "got %s from upstream", "HTTP/1.1 %s", "exited with code %s",
	} {
		checkTemplates(t, each(format, "502|503"), each(format, "502|503")...)
	}
	checkTemplates(t, each(`"GET /a/1 HTTP/1.1" %s 512`, "200|404"), each(`"GET /a/<num> HTTP/1.1" %s <num>`, "200|404")...)
	checkTemplates(t, []string{"saw 502 Bad Gateway", "ORA-00942: no table", "exit status 1"}, "saw 502 Bad Gateway", "ORA-00942: no table", "exit status 1")
	checkTemplates(t, each("query failed (%s)", "500 INTERNAL SERVER ERROR|SQLSTATE 40P01|SQLSTATE 55P03"), each("query failed (%s)", "500 INTERNAL SERVER ERROR|SQLSTATE 40P01|SQLSTATE 55P03")...)
	checkTemplates(t, each("status=%s", "0|7|502"), "status=<num>", "status=502")
	for _, format := range []string{"quorum lost on shard %s", "row %s not found", "query returned %s rows", "bad coupon code %s", "wanted less, got %s"} {
		checkTemplates(t, each(format, "404|502|7"), fmt.Sprintf(format, "<num>"))
	}
}

func TestANumberThatVariesFreelyIsNoStatus(t *testing.T) {
	var messages []string
	for n := 0; n < 1000; n += 13 {
		messages = append(messages, fmt.Sprint("Handler returned ", n))
	}
	checkTemplates(t, messages, "Handler returned <number>")
	statuses := each("HTTP %s", "200|201|204|301|302|304|400|401|403|404|409|429|499|500|502|503|504|520")
	checkTemplates(t, statuses, statuses...)
}

func TestNamesAreLearnt(t *testing.T) {
	const people = "ann|bob|carol|dmitri|test"
	for want, messages := range map[string][]string{
		"Session opened for user <name>":        each("Session opened for user %s", "root|cyrus"),
		"Invitation sent to <name> today":       each("Invitation sent to %s today", people),
		"Parcel for <words> is delayed":         each("Parcel for %s is delayed", "Paris|New York|Oslo|Rio de Janeiro|Lima"),
		"User <words> logged in":                each("User %s logged in", "Alice|Mary Ann"),
		"Lost contact with <name>":              each("Lost contact with %s", "10.0.0.1|db-2|localhost"),
		"Commit <name> was reverted":            each("Commit %s was reverted", "3fa9c1|abcdef"),
		"Fetched from <host>":                   each("Fetched from %s", "10.0.0.1|a.example.com"),
		"Coupon <hex> expired":                  each("Coupon %s expired", "1234567890123456|abcdefabcdefabcd|12ab12ab12ab12ab"),
		"Started <id>":                          each("Started %s", "node1|node2"),
		"cached=<name> for <num>":               each("cached=%s for 1", "true|false"),
		"setLightsOn(<name>)":                   each("setLightsOn(%s)", "true|false"),
		"Charge <name> was made":                each("Charge %s was made", "ch_3fQ9x1LkD|ch_AdEcYCAbEXYZfXGGAyxDexYb"),
		`vacuum of "<name>": done`:              each(`vacuum of "%s": done`, "users|orders|lineItems"),
		"Job <name> finished":                   each("Job %s finished", "ImportJob|ExportJob|purge_old"),
		"Pushed to <id> at last":                each("Pushed to %s at last", "s1|s3"),
		`No results for query="<*>"`:            each(`No results for query="%s"`, "red shoes|hat|a, b"),
		"Deleting blocks [<values>] now":        each("Deleting blocks [%s] now", "1|1, 2|1, 2, 3, 4, 5, 6, 7, 8, 9, 10"),
		"Пользователь <name> вошёл в систему":   each("Пользователь %s вошёл в систему", "иван|пётр|мария|ольга|анна|олег|юрий|вера|нина|глеб|зоя|лев"),
		"用户<words>登录失败":                         each("用户%s登录失败", "张三|李四|王小明|赵六|欧阳娜娜|陈七|刘洋|杨帆|黄磊|周杰|吴京|徐峥"),
		"Slow query seen ⏎ <*>":                 each("Slow query seen\n%s", "SELECT a FROM b|UPDATE c\nSET d|DELETE FROM e"),
		"trip from=<name> to=<name> was booked": {"trip from=oslo to=rome was booked", "trip from=lima to=kyiv was booked"},
		`sent {"user":"<name>","note":"<*>","n":<num>}`: {
			`sent {"user":"ann","note":"leave at door","n":1}`, `sent {"user":"bob","note":"ring, twice","n":2}`,
		},
	} {
		checkTemplates(t, messages, want)
	}
	checkTemplates(t,
		slices.Concat(each("Failed login for %s", people), each("Failed login for invalid user %s", "eve|oracle"), each("Too many tries by %s", "eve|oracle")),
		"Failed login for <name>", "Failed login for invalid user <name>", "Too many tries by <name>")
}

func TestNamesAreLearntDespiteOverlaps(t *testing.T) {
	const names = "curl|gzip|bash|perl|sed|tar|grep|vim|git|zstd|gawk|jq"
	checkTemplates(t,
		slices.Concat(each("unpacked %s:amd64 1.2-3", names+"|libc6|libsecret-1-0"), each("unpacked %s:amd64 1:2-3", names+"|libc6")),
		"unpacked <name>:<values>")
	checkTemplates(t, slices.Concat(each("copy from=%s to=eve", names), each("copy from=ann to=%s", names)), "copy from=<name> to=<name>")
	checkTemplates(t, append(each("key %s:ann ok", names), "key db_01_password:x ok"), "key <name>:<secret> ok")
}

func TestAnAddedKindOfValueMakesNoList(t *testing.T) {
	checkTemplates(t, each("Token invalid from 10.0.0.1%s", "| (403)"), "Token invalid from <ip>", "Token invalid from <ip> (<num>)")
}

func TestLookAlikesStayApart(t *testing.T) {
	for _, messages := range [][]string{
		each("Backup job %s", "started|stopped|failed|succeeded|paused|resumed"),
		each("Failed to %s the order", "persist|reprice|hydrate|enrich|reconcile"),
		each("%s timed out on the socket", "Read|Write|Connect|Handshake"),
		each("Connection to %s lost", "redis|postgres"),
		each("Request threw %s", "IOException|SQLException|KeyError|S3Exception|TimeoutException"),
		each("Task moved to %s", "RUNNING|KILLED|COMMIT_PENDING|NEW|DONE"),
		each(`level=warn msg="%s"`, "disk is full|cache miss|lost the leader|slow peer"),
		each(`sent {"event":"%s"}`, "order.paid|order.refunded|order.shipped|user.login|cart.saved"),
		each("payment result=%s", "approved|declined"),
		each("支付%s", "成功|失败"),
		each("Die Zahlung wurde %s", "abgelehnt|storniert|abgebrochen|zurückgebucht"),
		each("%s crashed on start", "Thumbnailer|Transcoder|Watermarker|Geocoder"),
		each("Lost the link to %s", "kafka|redis|postgres|etcd"),
		each("No route over %s", "ipv4|ipv6"),
		each("Connection refused%s", "| and the circuit breaker is now open"),
		each("Import by %s", "ann|bob|carol|dmitri|failure"),
	} {
		checkTemplates(t, messages, messages...)
	}
}

func TestStackTraces(t *testing.T) {
	for want, format := range map[string]string{
		"Refund <num> failed ⏎ java.lang.IllegalStateException: cart <num> ⏎ Caused by: java.io.IOException: pipe ⏎ at com.shop.v2.Refund.run ⏎ at com.shop.Api.post ⏎ at a.B.c": "Refund %s failed\n" +
			"java.lang.IllegalStateException: cart %s\n\tat com.shop.v2.Refund.run(Refund.java:%s)\n\tat com.shop.Api.post(Api.java:1)\n\tat a.B.c(Native Method)\n" +
			"\tat deep.Frame%s.call(F.java:2)\nCaused by: java.io.IOException: pipe\n\tat x.Y.z(Y.java:3)\n\t... %s more",
		"KeyError: '<id>' ⏎ in lookup ⏎ in price ⏎ in handle": "Traceback (most recent call last):\n" +
			"  File \"/app/m.py\", line 1, in outer%s\n    go()\n  File \"/app/a.py\", line %s, in handle\n    x()\n  File \"/app/b.py\", line 2, in price\n" +
			"    y[%s]\n  File \"/app/c.py\", line 3, in lookup\n    z\n    ^^^\nKeyError: 'sku-%s'",
		"panic: index out of range [<num>] ⏎ cart.(*Cart).Total ⏎ main.main": "panic: index out of range [%s]\n\ngoroutine %s [running]:\n" +
			"runtime.goPanicIndex(0x%s)\n\t/go/src/runtime/panic.go:1 +0x1\ngithub.com/shop/cart.(*Cart).Total(0xc0%s, {0x1, 0x2})\n\t/app/cart.go:%s +0x1d\n" +
			"main.main()\n\t/app/main.go:9 +0x2\n\ngoroutine 7 [sleep]:\nother.f%s()\n\t/app/o.go:1",
		"TypeError: x is undefined ⏎ at total ⏎ at async Server.<anonymous> ⏎ at <path>:<num>:<num>": "TypeError: x is undefined\n" +
			"    at total (/app/cart.js:%s:5)\n    at async Server.<anonymous> (node:http:%s:1)\n    at /app/index.js:%s:7",
		"Checkout failed ⏎ System.NullReferenceException: Object reference not set. ⏎ at Shop.Cart.Total ⏎ at Shop.Api.Post": "Checkout failed\r\n" +
			"System.NullReferenceException: Object reference not set.\r\n   at Shop.Cart.Total(Int32 id) in C:\\src\\Cart.cs:line %s\r\n   at Shop.Api.Post()",
	} {
		checkTemplates(t, each(format, "7|81"), want)
	}
	const trace = "Request failed\nIOException: x\n\tat shop.%s.run(X.java:1)"
	checkTemplates(t, append(each(trace, "cart|auth|mail|stock|price"), "Request failed"),
		append(each("Request failed ⏎ IOException: x ⏎ at shop.%s.run", "cart|auth|mail|stock|price"), "Request failed")...)
}

func TestSecretsBecomeSlots(t *testing.T) {
	for message, want := range map[string]string{
		"login db_password=x user=bob":                       "login db_password=<secret> user=bob",
		"login password=p!a$s,1;w failed":                    "login password=<secret> failed",
		"retry with password=hunter2":                        "retry with password=<secret>",
		`body {"api_key":"two words","n":1}`:                 `body {"api_key":"<*>","n":<num>}`,
		"sent Authorization: Bearer abcDEF to us":            "sent Authorization: Bearer <secret> to us",
		"dial postgres://app:swordfish@db/shop failed":       "dial <url> failed",
		"bad jwt eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln":  "bad jwt <secret>",
		"using AKIAIOSFODNNXEXAMPLE here":                    "using <secret> here",
		"key -----BEGIN PRIVATE KEY-----\nabc\n-----END X--": "key <*>",
		"set db_01_password=swordfish now":                   "set <id>=<secret> now",
		"GET /login?password=ab,cd failed":                   "GET <secret> failed",
		"token expired":                                      "token expired",
	} {
		checkTemplates(t, []string{message}, want)
	}
	checkTemplates(t, each("login password=%s failed", "abc|a1|p!q|12|/x"), "login password=<secret> failed")
}

func TestLongMessagesHaveShortTemplates(t *testing.T) {
	for _, unit := range []string{"word ", "a", "字", "-", "k=1 ", "\x00", "line\n", "1,"} {
		messages := each("got "+strings.Repeat(unit, 1<<20/len(unit))+"%s", "x|y z")
		r := mine(messages)
		checkPartition(t, messages, r)
		if texts := r.texts(); len(texts) != 1 || len(texts[0]) > 10*maxShape {
			t.Errorf("%q repeated gives %.80q", unit, texts)
		}
	}
}

// shop is the log of an imagined service, as its source code would have it.
var shop = []string{
	"Captured charge <uuid> in <duration>",
	"Basket <num> holds <num> items",
	"Cannot reach <ip>:<port>",
	"Cannot reach <ip>:<port> and no fallback is left",
	"Cache call gave up after <duration> on key cart:<hex>",
	"Backend tax-api answered HTTP 503 to invoice <num>",
	"Backend tax-api answered HTTP 504 to invoice <num>",
	"Signature check failed for <email> from <ip>",
	"Parser rejected input <hex>: stray bracket",
	"Write conflict on row <num>, trying again",
	"No preview at <path>",
	"java.lang.IllegalStateException: basket was empty in Checkout",
	"仓库 <num> 没有响应",
}

func fill(rng *rand.Rand, template string) string {
	return regexp.MustCompile("<[a-z]+>").ReplaceAllStringFunc(template, func(slot string) string {
		switch slot {
		case "<uuid>":
			return fmt.Sprintf("%08x-%04x-4000-a000-%012x", rng.Uint32(), rng.IntN(1<<16), rng.Int64N(1<<48))
		case "<duration>":
			return fmt.Sprintf("%dms", rng.IntN(9000))
		case "<ip>":
			return fmt.Sprintf("10.%d.%d.%d", rng.IntN(4), rng.IntN(250), rng.IntN(250))
		case "<hex>":
			return pick(rng, []string{"abcdefabcdefabcd", "0123456789012345", fmt.Sprintf("%016x", rng.Uint64()), fmt.Sprintf("%016x", rng.Uint64())})
		case "<email>":
			return pick(rng, []string{"ann", "a.b-c", fmt.Sprint("u", rng.IntN(1e6))}) + "@example.com"
		case "<path>":
			return fmt.Sprintf("/srv/img/%d/%x.jpg", rng.IntN(900), rng.Uint32())
		}
		return fmt.Sprint(rng.IntN(pick(rng, []int{10, 1000, 1e7, 1e7})))
	})
}

func shopMessages(seed uint64, count int) []string {
	rng := rand.New(rand.NewPCG(seed, 5))
	messages := make([]string, count)
	for i := range messages {
		messages[i] = fill(rng, shop[i%len(shop)])
	}
	rng.Shuffle(count, func(i, j int) { messages[i], messages[j] = messages[j], messages[i] })
	return messages
}

func TestASampleGivesTheSourceLines(t *testing.T) {
	checkTemplates(t, shopMessages(1, 3000), shop...)
	ids := func(r result) (ids []string) {
		for _, g := range r.groups {
			if expr, fit := g.Template.Regexp(); fit != Exact || len(expr) > 300 {
				t.Errorf("%q has fit %d with %q", g.Template, fit, expr)
			}
			ids = append(ids, g.Template.ID())
		}
		return slices.Sorted(slices.Values(ids))
	}
	all := ids(mine(shopMessages(1, 3000)))
	for seed := range uint64(20) {
		if sample := mine(shopMessages(seed, len(shop))); !slices.Equal(ids(sample), all) {
			t.Errorf("one event of each gives %q", sample.texts())
		}
	}
}
