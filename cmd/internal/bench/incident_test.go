package bench

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// The logs cover two hours. The second is the window, and goes wrong at its fifteenth minute.
const (
	windowFrom = "2026-06-02T13:00:00Z"
	windowTo   = "2026-06-02T14:00:00Z"
	logsLength = 2 * time.Hour
	brokenAt   = 75 * time.Minute
)

// message is one logging call; each # in its text is a value of the next kind in slots.
type message struct {
	level, service, text, slots string
	// before and after weigh it against the others, on either side of brokenAt.
	before, after int
}

var messages = []message{
	{"INFO", "ingress", "Forwarded GET /v3/parcels/# to tracking", "n", 3000, 3000},
	{"INFO", "tracking", "Scan # recorded at depot # in #", "und", 2500, 600},
	{"INFO", "routing", "Planned # stops for van #", "nh", 1500, 900},
	{"INFO", "accounts", "Signed in # from #", "ei", 1500, 900},
	{"INFO", "labels", "Rendered label to #", "p", 1000, 600},
	{"ERROR", "accounts", "Wrong one-time code for #", "e", 120, 120},
	{"ERROR", "labels", "Printer # is out of paper", "i", 80, 80},
	{"ERROR", "routing", "No road access to address #", "u", 70, 70},
	{"ERROR", "tracking", "Barcode # failed its check digit", "h", 60, 60},
	{"ERROR", "billing", "Tariff # has no price for # grams", "nn", 50, 50},
	{"ERROR", "billing", "Cannot read customs form #", "p", 40, 40},
	{"ERROR", "ingress", "Client # closed the connection after #", "id", 40, 40},
	{"ERROR", "routing", "Solver gave up on tour # after #", "ud", 40, 500},
	{"ERROR", "tracking", "Broker #:# is not the leader for partition #", "inn", 0, 1700},
	{"ERROR", "tracking", "Dropped scan # because the send buffer is full", "u", 0, 800},
	{"ERROR", "ingress", "tracking answered HTTP 504 after #", "d", 0, 539},
	{"ERROR", "billing", "java.lang.IllegalStateException: invoice # has no scans", "n", 0, 1},
}

type event struct {
	at                         time.Time
	level, service, text, host string
	tookMs                     int
	version, trace             string
}

// incident gives the same events for the same count, in time order.
func incident(count int, visit func(*event)) {
	random := rand.New(rand.NewPCG(7, uint64(count)))
	start, _ := time.Parse(time.RFC3339, windowTo)
	start = start.Add(-logsLength)
	var e event
	for i := range count {
		offset := logsLength / time.Duration(count) * time.Duration(i)
		m := pick(random, offset >= brokenAt)
		if i%3 == 0 {
			e.trace = fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		}
		e.at, e.level, e.service, e.text = start.Add(offset), m.level, m.service, fill(random, m)
		e.host, e.version = m.service+"-"+strconv.Itoa(random.IntN(12)), "5.1.3"
		if m.before == 0 {
			e.version = "5.2.0"
		}
		if e.tookMs = 5 + i*7919%40; offset >= brokenAt && e.host == "tracking-3" {
			e.tookMs *= 100
		}
		visit(&e)
	}
}

func pick(random *rand.Rand, broken bool) message {
	const totalWeight = 10_000
	left := random.IntN(totalWeight)
	for _, m := range messages {
		weight := m.before
		if broken {
			weight = m.after
		}
		if left -= weight; left < 0 {
			return m
		}
	}
	return messages[0]
}

func fill(random *rand.Rand, m message) string {
	text := m.text
	for _, kind := range m.slots {
		n, h := random.IntN(100_000), fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		value := strconv.Itoa(n)
		switch kind {
		case 'd':
			value += "ms"
		case 'h':
			value = h[:16]
		case 'u':
			value = h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
		case 'i':
			value = fmt.Sprintf("10.4.%d.%d", n>>8&255, n&255)
		case 'e':
			value = "customer" + value + "@example.com"
		case 'p':
			value = "/srv/parcels/" + value + "/" + h[:8] + ".pdf"
		}
		text = strings.Replace(text, "#", value, 1)
	}
	return text
}

func writeJSON(out io.Writer, e *event) {
	fmt.Fprintf(out, `{"@timestamp":"%s","log":{"level":"%s"},"service":{"name":"%s","version":"%s"},"host":{"name":"%s"},"trace":{"id":"%s"},"message":"%s"}`+"\n",
		e.at.Format("2006-01-02T15:04:05.000Z"), e.level, e.service, e.version, e.host, e.trace, e.text)
}

// writeTimedJSON adds a duration, which rises on one host, for the operations that need one.
func writeTimedJSON(out io.Writer, e *event) {
	var line strings.Builder
	writeJSON(&line, e)
	fmt.Fprintf(out, `%s,"duration_ms":%d}`+"\n", strings.TrimSuffix(line.String(), "}\n"), e.tookMs)
}

// longTail writes, in place of each event, one of 2,000 statements of which a few are frequent and most are rare.
func longTail() func(io.Writer, *event) {
	verbs, things := strings.Fields("scan weigh label route load sort return track price insure"), strings.Fields("parcel pallet letter crate tour depot van slot tariff claim")
	endings := strings.Fields("refused late missing locked stale full closed damaged unknown blocked expired unpaid lost busy empty duplicated held recalled wet oversized")
	ranks := rand.NewZipf(rand.New(rand.NewPCG(8, 1)), 1.01, 1, uint64(len(verbs)*len(things)*len(endings)-1))
	return func(out io.Writer, e *event) {
		n := int(ranks.Uint64()) * 761 % 2000
		fmt.Fprintf(out, `{"@timestamp":"%s","level":"%s","service":"%s","message":"Could not %s %s %d as it is %s"}`+"\n", e.at.Format("2006-01-02T15:04:05.000Z"),
			[]string{"info", "info", "info", "warn", "error"}[n%7%5], things[n/10%10], verbs[n%10], things[n/10%10], e.at.UnixMicro()%999_983, endings[n/100])
	}
}

// writeSpans writes, in place of each event, a request of four spans as Data Prepper stores them.
func writeSpans(out io.Writer, e *event) {
	trace, took := fmt.Sprintf("%s%016x", e.trace[:16], e.at.UnixNano()), time.Duration(e.tookMs)*time.Millisecond
	parent := ""
	for depth, service := range []string{"ingress", "ingress", e.service, "storage"} {
		id := fmt.Sprintf("%s%04x", trace[20:], depth)
		fmt.Fprintf(out, `{"traceId":"%s","spanId":"%s","parentSpanId":"%s","serviceName":"%s","name":"%s/Handle","startTime":"%s","durationInNanos":%d}`+"\n",
			trace, id, parent, service, service, e.at.Add(time.Duration(depth)*100*time.Microsecond).Format(time.RFC3339Nano), took-time.Duration(depth)*time.Millisecond)
		parent = id
	}
}

func writeText(out io.Writer, e *event) {
	fmt.Fprintf(out, "%s [%s] %-5s com.example.%s.Worker - %s\n", e.at.Format("2006-01-02 15:04:05,000"), e.host, e.level, e.service, e.text)
}

func writeIncident(out io.Writer, count int, write func(io.Writer, *event)) error {
	buffered := bufio.NewWriterSize(out, 1<<20)
	incident(count, func(e *event) { write(buffered, e) })
	return buffered.Flush()
}
