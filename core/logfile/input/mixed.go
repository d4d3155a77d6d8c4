package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/searchops-dev/searchops/core/parse/spans"
)

// An input may hold both logs and spans: as OTLP exports, or as the documents of several indices.
// Unpacking sets its spans aside, so that each is then read as if from a file of its own.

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

// kindsIn reports whether some of the JSON lines of a text are spans as an index holds them, and whether some are logs.
func kindsIn(text []byte) (hasSpans, hasLogs bool) {
	var sorter spans.Sorter
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte(byteOrderMark))) {
		if line[0] == '{' {
			hasSpans, hasLogs = hasSpans || sorter.IsSpan(line), hasLogs || spans.IsLog(spans.DocumentOf(line))
		}
	}
	return hasSpans, hasLogs
}

// kinds looks at the first and the last lines of a file, which shows both of two files that were joined or interleaved.
func (v View) kinds(start []byte) (hasSpans, hasLogs bool) {
	if hasSpans, hasLogs = kindsIn(start); hasSpans == hasLogs || v.length <= sniffBytes {
		return hasSpans, hasLogs
	}
	end, _ := readAt(v.handle, v.length-sniffBytes, sniffBytes) // a failure shows when the file is read
	_, end, _ = bytes.Cut(end, []byte{'\n'})
	endsInSpans, endsInLogs := kindsIn(end)
	return hasSpans || endsInSpans, hasLogs || endsInLogs
}

// sortLines sets the lines that are spans aside, and passes the others on.
func sortLines(setAside func(spans []byte)) converter {
	return func(dst *bufio.Writer, src io.Reader) error {
		var sorter spans.Sorter
		for in := bufio.NewReaderSize(src, spoolBlock); ; {
			line, err := in.ReadBytes('\n')
			if sorter.IsSpan(line) {
				setAside(line)
			} else {
				_, _ = dst.Write(line) // the error sticks
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}
}
