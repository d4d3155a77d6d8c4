package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/searchops-dev/searchops/core/fastjson"
	"github.com/searchops-dev/searchops/core/parse/spans"
)

// An export of spans may have logs in it or after it. Unpacking sets its spans aside, so that each is then read as if from a file of its own.

// The keys under which an OTLP export lists each signal. One exporter may write them all to one file.
const logsKey, spansKey, metricsKey = `"resourceLogs"`, `"resourceSpans"`, `"resourceMetrics"`

// opensWith reports whether the first key of some JSON is one of these.
func opensWith(start []byte, keys ...string) bool {
	start = bytes.TrimLeft(start, byteOrderMark+"[{ \t\r\n")
	return slices.ContainsFunc(keys, func(key string) bool { return bytes.HasPrefix(start, []byte(key)) })
}

// mayHoldLogs reports whether some bytes of a file of OTLP spans have the key of OTLP logs, or a line that is no part of an export.
func mayHoldLogs(file io.ReaderAt, from, to int64) bool {
	const overlap = 32
	block := make([]byte, spoolBlock+overlap)
	for at := max(0, from-overlap); at < to; at += spoolBlock {
		n, _ := file.ReadAt(block, at)                                                               // a failure shows when the file is read
		if bytes.Contains(block[:n], []byte("Logs")) && bytes.Contains(block[:n], []byte(logsKey)) { // a search from a rare letter is much quicker
			return true
		}
		for _, rest, found := bytes.Cut(block[:n], newline); found && n-len(rest) <= spoolBlock; _, rest, found = bytes.Cut(rest, newline) {
			if !mayBeInExport(rest) {
				return true
			}
		}
	}
	return false
}

var newline = []byte{'\n'}

// mayBeInExport goes by the start of a line: an indented one, one of brackets alone, or one that opens an export.
func mayBeInExport(line []byte) bool {
	if len(line) == 0 || line[0] <= ' ' {
		return true
	}
	rest := bytes.TrimLeft(line, "[]{}, \r")
	const key = `"resource`
	known := min(len(rest), len(key)) // the block may end within the key
	return string(rest[:known]) == key[:known] || rest[0] == '\n'
}

// isExport reports whether an input is OTLP/JSON, in which logs and spans may follow whatever comes first.
func isExport(start []byte) bool { return opensWith(start, logsKey, spansKey, metricsKey) }

// splitExports sets aside the JSON values of one layout, such as a tracer's API gives, and passes on the lines between and after them.
func splitExports(layout *spans.Layout, setAside func(spans []byte)) converter {
	return func(dst *bufio.Writer, src io.Reader) (err error) {
		in := bufio.NewReaderSize(src, spoolBlock)
		inLog := false // where a line such as "#0 main()" is no remark
		for err = copyValue(in, setAside); err == nil; {
			var line []byte
			if opensExport(in, layout) {
				inLog, err = false, copyValue(in, setAside)
			} else if line, err = in.ReadBytes('\n'); inLog || !IsRemark(line) {
				inLog = true
				_, _ = dst.Write(line) // the error sticks
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}
}

// opensExport reports whether an export of the layout comes next, or one that found nothing.
func opensExport(in *bufio.Reader, layout *spans.Layout) bool {
	start, _ := sniff(in) // a failure shows again at the next read
	start = bytes.TrimLeft(start, " \t")
	if len(start) == 0 || start[0] != '[' && start[0] != '{' {
		return false
	}
	if line, _, _ := bytes.Cut(start, newline); !bytes.Contains(line, []byte("[")) && len(bytes.TrimSpace(line)) > 1 {
		return false // spares most log lines a closer look
	}
	found, _ := spans.Sniff(start)
	return found == layout || bytes.HasPrefix(start, []byte("[]")) || bytes.HasPrefix(start, []byte(`{"data":[]`))
}

// copyValue hands on one JSON object or array in pieces, so that it may be of any size.
func copyValue(in *bufio.Reader, to func([]byte)) error {
	var nesting fastjson.Nesting
	for {
		if _, err := in.Peek(1); err != nil {
			return err
		}
		piece, _ := in.Peek(in.Buffered())
		length, ended := nesting.Read(piece)
		to(piece[:length])
		if _, _ = in.Discard(length); ended {
			to(newline)
			return nil
		}
	}
}
