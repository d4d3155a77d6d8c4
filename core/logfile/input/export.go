package input

import (
	"bytes"
	"io"
	"slices"
)

// An OTLP export may hold both logs and spans. Unpacking sets its spans aside, so that each is then read as if from a file of its own.

// The keys under which an OTLP export lists each signal. One exporter may write them all to one file.
const logsKey, spansKey, metricsKey = `"resourceLogs"`, `"resourceSpans"`, `"resourceMetrics"`

// opensWith reports whether the first key of some JSON is one of these.
func opensWith(start []byte, keys ...string) bool {
	start = bytes.TrimLeft(start, byteOrderMark+"[{ \t\r\n")
	return slices.ContainsFunc(keys, func(key string) bool { return bytes.HasPrefix(start, []byte(key)) })
}

// mentionsLogs reports whether some of a file's bytes hold the key of OTLP logs.
func mentionsLogs(file io.ReaderAt, from, to int64) bool {
	block := make([]byte, spoolBlock+len(logsKey))
	for at := max(0, from-int64(len(logsKey))); at < to; at += spoolBlock {
		n, _ := file.ReadAt(block, at)                                                               // a failure shows when the file is read
		if bytes.Contains(block[:n], []byte("Logs")) && bytes.Contains(block[:n], []byte(logsKey)) { // a search from a rare letter is much quicker
			return true
		}
	}
	return false
}

// isExport reports whether an input is OTLP/JSON, in which logs and spans may follow whatever comes first.
func isExport(start []byte) bool { return opensWith(start, logsKey, spansKey, metricsKey) }
