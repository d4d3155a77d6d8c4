package parse

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// values reads a log and gives, for each event, the values of some roles or fields.
func values(t *testing.T, input string, names ...string) string {
	var got []string
	p := NewParser(nil)
	_, _ = p.Scan(spanOf(t, p, []byte(input)), func(r *Record) bool {
		var parts []string
		for _, name := range names {
			parts = append(parts, string(bytes.Join(r.AppendValues(nil, name), []byte(","))))
		}
		got = append(got, strings.Join(parts, "|"))
		return true
	})
	return strings.Join(got, "\n")
}

const textHeader = "2026-03-10 10:15:34,782 INFO "

func TestRequestsAndDurationsInText(t *testing.T) {
	for message, want := range map[string]string{
		"POST /api/orders/17 -> 201 in 8.5ms":                     "POST /api/orders/<num>|201|8.5",
		`Started GET "/previews/3" for 10.0.0.1`:                  "GET /previews/<num>||",
		"Completed 500 Internal Server Error in 1,204ms":          "|500|1204",
		"Exception on /exports/391 [POST]":                        "POST /exports/<num>||",
		`10.0.0.1 "GET /v2/a HTTP/1.1" status: 200 time: 0.25010`: "GET /v2/a|200|250.1",
		"HTTP GET /cart responded 404 in 12.3456 ms":              "GET /cart|404|12.3456",
		"served method=PUT path=/a/1 status=204 duration_ms=7":    "PUT /a/<num>|204|7",
		"method=GET path=/a/1 status=200 duration=26.18":          "GET /a/<num>|200|26.18",
		"method=GET path=/a/1 status=200 duration=0.02618":        "GET /a/<num>|200|26.18",
		"uploaded a video duration=30":                            "||",
		"GET /cart 250 ms":                                        "GET /cart||250",
		"Task index[7f3a] succeeded in 0.055s: 1":                 "||55",
		"checkpoint: write=9.9 s, sync=0.1 s, total=10 s":         "||10000",
		"compaction took 1m30.5s":                                 "||90500",
		`Started GET "/" for ::1 at 2026-03-10 00:11:31 +0000`:    "GET /||",
		"query done (850µs)":                                      "||0.85",
		"call timed out after 30 seconds":                         "||30000",
		"retrying in 5s":                                          "||",
		"started with timeout=30s":                                "||",
		"last seen 5s ago":                                        "||",
		"allocated in 5m chunks":                                  "||",
		"reading /etc/shop/config for 200 users":                  "||",
	} {
		if got := values(t, textHeader+message, "route", "status", "durationMs"); got != want {
			t.Errorf("%s: got %s, want %s", message, got, want)
		}
	}
}

func TestHAProxyBehindRsyslogsOwnHeader(t *testing.T) {
	const line = `2026-03-10T10:15:35.596326+00:00 lb1 haproxy[18]: 10.0.0.1:40448 [10/Mar/2026:10:15:35.388] web api/a2 0/0/0/203/208 502 287 - - ---- 4/4/3/1/0 0/0 {a1b2} "GET /a/7 HTTP/1.1"`
	if got := values(t, line, "route", "status", "durationMs", "upstream"); got != "GET /a/<num>|502|208|api/a2" {
		t.Errorf("got %s", got)
	}
}

func TestTheUnitOfADurationField(t *testing.T) {
	for fields, want := range map[string]string{
		`"duration_ms":2.5`: "2.5", `"event":{"duration":2500000}`: "2.5", `"latency":"1.5s"`: "1500", `"request_time":"0.012"`: "12",
		`"responseTime":12`: "12", `"duration_s":2`: "2000", `"durationNs":2000`: "0.002", `"Duration (s)":"2"`: "2000", `"elapsed_seconds":2`: "2000", `"Elapsed":"00:00:01.25"`: "1250", `"duration":-1`: "", `"duration":"long"`: "",
		`"ts":1773137734.5,"duration":1.5e-05`: "0.015", `"duration":2500000`: "2.5", `"duration":12.5`: "12.5",
	} {
		if got := values(t, `{"level":"info","msg":"done",`+fields+`}`, "durationMs"); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
	var log strings.Builder
	for _, ms := range []int{3, 4, 5, 900_000} {
		fmt.Fprintf(&log, `{"level":"info","msg":"done","duration":%d}`+"\n", ms)
	}
	if got := values(t, log.String(), "durationMs"); got != "3\n4\n5\n900000" {
		t.Errorf("one slow request changed the unit: %q", got)
	}
}

func TestRequestIDs(t *testing.T) {
	for line, want := range map[string]string{
		textHeader + "failed (txn_id: a0000180)":                    "a0000180|",
		textHeader + "paid rid=7f3a9c":                              "7f3a9c|",
		textHeader + "paid (Request ID: ab12cd34)":                  "ab12cd34|",
		textHeader + "paid in req-7f3a9c01 just now":                "req-7f3a9c01|",
		textHeader + "paid trace=4bf92f35 span_id=00f067aa0ba902b7": "4bf92f35|00f067aa0ba902b7",
		textHeader + "[shop] [f74ad147bd4df648] paid":               "f74ad147bd4df648|",
		textHeader + "[shop,4bf92f3577b34da6,00f067aa0ba902b7] x":   "4bf92f3577b34da6|00f067aa0ba902b7",
		textHeader + "paid trace_id=undefined request_id=00000000":  "|",
		textHeader + "order 0f8fad5b-d9cb-469f-a165-70867728950e":   "|",
		textHeader + "no grid=12345 and no uid=12345 here":          "|",
		`{"level":"info","msg":"x","traceId":"undefined"}`:          "|",
		`{"level":"info","msg":"x","traceId":"-","rid":"r-17"}`:     "r-17|",
		`{"level":"info","msg":"paid request_id=ab12cd34"}`:         "ab12cd34|",
	} {
		if got := values(t, line, "traceId", "spanId"); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAShortRequestIDEndsAMessageOfAnyLength(t *testing.T) {
	for length := range 16 {
		for _, key := range []string{"rid=", "req=", "trace="} {
			line := `{"level":"info","msg":"paid ` + strings.Repeat("x", length) + " " + key + `7f3a"}`
			if got := values(t, line, "traceId"); got != "7f3a" {
				t.Errorf("%s: got %q", line, got)
			}
		}
	}
}

func TestInstancesAndVersions(t *testing.T) {
	for line, want := range map[string]string{
		`{"level":"info","msg":"x","host":"n1","service":{"version":"2.4.1"}}`:                            "n1|2.4.1",
		`{"log":"{\"level\":\"info\",\"msg\":\"x\",\"host\":\"n1\"}","kubernetes":{"pod_name":"cart-0"}}`: "cart-0|",
		`{"host":"shop.example","method":"GET","path":"/","status":200}`:                                  "|",
		textHeader + "orders starting version=1.7.3":                                                      "|1.7.3",
		textHeader + "client has version=1.7.3":                                                           "|",
	} {
		if got := values(t, line, "instance", "version"); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAFieldOfARolesNameMeansTheField(t *testing.T) {
	const log = `{"severity":"ERROR","msg":"x","status":"pending","status_code":503}` + "\n" + `{"severity":"ERROR","msg":"x","status_code":503}`
	if got := values(t, log, "level", "status", "method"); got != "error|pending|\nerror|503|" {
		t.Errorf("got %q", got)
	}
}

func TestAFileNamesItsServiceAndInstance(t *testing.T) {
	for name, want := range map[string]string{
		"/var/log/cart": "cart|", "logs/cart-1": "cart|cart-1", "nginx-access": "nginx|", "nginx-error-2": "nginx|nginx-error-2",
		"/var/log/nginx/access": "nginx|", "saved/error": "error|", "7": "7|", "2026-03-10": "2026-03-10|", "nova-api": "nova-api|",
		"cart-6d4f9c7b58-x2k1p": "cart|cart-6d4f9c7b58-x2k1p", "order-worker-queue": "order-worker-queue|",
		"pods/shop_cart-7d9f_0f8f/api/0": "api|cart-7d9f", "containers/cart-7d9f_shop_api-" + strings.Repeat("0f", 32): "api|cart-7d9f",
	} {
		if service, instance := namesOf(name); service+"|"+instance != want {
			t.Errorf("%s: got %s|%s, want %s", name, service, instance, want)
		}
	}
}

func TestANumberOnAnUnsettledScaleIsNoLevel(t *testing.T) {
	const low = `{"level":1,"msg":"a"}` + "\n" + `{"level":2,"msg":"b"}` + "\n"
	if _, notes := parse(t, low); values(t, low, "level") != "\n" || notes.Unsettled.Count != 2 {
		t.Errorf("levels %q, notes %+v", values(t, low, "level"), notes)
	}
	if got := values(t, low+`{"level":6,"msg":"c"}`, "level"); got != "fatal\nfatal\ninfo" {
		t.Errorf("beside a 6, which only syslog has: %q", got)
	}
}
