package bench

import (
	"fmt"
	"io"
	"testing"
)

// groupErrors is what a person would write: errors by message, with ids and numbers masked.
const groupErrors = `select regexp_replace(message, '[0-9a-f-]{16,}|[0-9][0-9.:]*', '#', 'g') as pattern,
	count(*) as events, min("@timestamp"), max("@timestamp")
	from read_ndjson('%s', columns = {"@timestamp": 'varchar', log: 'struct(level varchar)', message: 'varchar'})
	where log.level = 'ERROR' and "@timestamp" >= '%.16s' group by pattern order by events desc limit 50`

func BenchmarkErrorsAgainstDuckDB(b *testing.B) {
	l := newLab(b)
	path := l.file(b, "large.log", *largeEvents, writeJSON)
	peer := l.job(b, "duckdb", "-c", fmt.Sprintf(groupErrors, path, windowFrom))
	race(b, "", l.job(b, l.binary, "investigate", path, "--from", windowFrom, "--to", windowTo, "--level", "error"), peer)
}

const (
	groupAll = `select service, level, regexp_replace(message, '[0-9a-f-]{16,}|[0-9][0-9.:]*', '#', 'g'), count(*) as events, min("@timestamp"), max("@timestamp")
	from read_ndjson('%s', columns = {"@timestamp": 'varchar', level: 'varchar', service: 'varchar', message: 'varchar'}) group by all order by events desc limit 50`
	groupNested = `select service.name, log.level, regexp_replace(message, '[0-9a-f-]{16,}|[0-9][0-9.:]*', '#', 'g'), count(*) as events, min("@timestamp"), max("@timestamp")
	from read_ndjson('%s', columns = {"@timestamp": 'varchar', log: 'struct(level varchar)', service: 'struct(name varchar)', message: 'varchar'}) group by all order by events desc limit 50`
	ownTimes = `with spans as (from read_ndjson('%s', columns = {traceId: 'varchar', spanId: 'varchar', parentSpanId: 'varchar', serviceName: 'varchar', name: 'varchar', durationInNanos: 'bigint'})),
	waits as (select traceId, parentSpanId as spanId, sum(durationInNanos) as waited from spans group by all)
	select serviceName, name, approx_quantile(durationInNanos - coalesce(waited, 0), 0.9) from spans left join waits using (traceId, spanId) group by all`
)

// BenchmarkDefaultAgainstDuckDB gives the command no option, and the peer one query over the same events.
func BenchmarkDefaultAgainstDuckDB(b *testing.B) {
	l := newLab(b)
	for _, input := range []struct {
		name, query string
		events      int
		write       func(io.Writer, *event)
	}{
		{"requests", groupNested, *largeEvents, writeJSON},
		{"long-tail", groupAll, *largeEvents, longTail()},
		{"spans", ownTimes, *largeEvents / 8, writeSpans},
	} {
		b.Run(input.name, func(b *testing.B) {
			path := l.file(b, input.name+".json", input.events, input.write)
			race(b, "", l.job(b, l.binary, "investigate", path), l.job(b, "duckdb", "-c", fmt.Sprintf(input.query, path)))
		})
	}
}

func BenchmarkTextAgainstLnav(b *testing.B) {
	l := newLab(b)
	path := l.file(b, "large.txt", textEvents, writeText)
	// Grouping by message format is lnav's way to patterns. Grouping by level is little more than loading.
	for _, column := range []string{"log_msg_format", "log_level"} {
		b.Run(column, func(b *testing.B) {
			peer := l.job(b, "lnav", "-n", "-c", fmt.Sprintf(";select %[1]s, count(*) from all_logs group by %[1]s", column), path)
			race(b, "", l.job(b, l.binary, "investigate", path), peer)
		})
	}
}
