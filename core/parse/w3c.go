package parse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
)

const w3cFormat = "w3c"

// maxColumnChanges bounds the templates of one file, as a line may be tried against each.
const maxColumnChanges = 256

// w3cTemplates gives a template for each change of columns that a file declares, as the W3C extended
// format of IIS and CloudFront does with "#Fields:", and Zeek with "#fields". The latest comes first.
func w3cTemplates(file io.ReaderAt, formats *Formats) (templates []*template) {
	var first [256]byte
	n, _ := file.ReadAt(first[:], 0)
	if head := bytes.TrimSpace(trimLine(first[:n])); ascii.At(head, 0) != '#' && !isFlowHeader(head) || formats.forced != "" && formats.forced != w3cFormat {
		return nil
	}
	in, columns := bufio.NewReaderSize(io.NewSectionReader(file, 0, math.MaxInt64), SampleBytes), ""
	for at := int64(0); len(templates) < maxColumnChanges && (len(templates) > 0 || at < SampleBytes); {
		raw, err := in.ReadSlice('\n')
		if line := trimLine(raw); len(line) >= 8 && (ascii.EqualFold(line[:7], "#fields") || isFlowHeader(line)) && string(line) != columns {
			if t, err := w3cTemplate(line); err == nil {
				t.from, columns, templates = at, string(line), append(templates, t)
			}
		}
		if at += int64(len(raw)); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break // a failure shows when the file is read
		}
	}
	slices.Reverse(templates)
	return templates
}

func w3cTemplate(directive []byte) (*template, error) {
	d := &definition{file: definitionFile{Name: w3cFormat, UTC: true}, unit: time.Millisecond}
	if bytes.Contains(directive, []byte("x-edge-")) || directive[1] == 'f' { // CloudFront and Zeek count seconds
		d.unit = time.Second
	}
	if isFlowHeader(directive) {
		directive = slices.Concat([]byte("#Fields: "), bytes.Replace(directive, []byte(" start"), []byte(" timestamp"), 1))
		d.message, _ = compileTemplate("%(%{action} %)%(%{srcaddr}:%{srcport} to %{dstaddr}:%{dstport} %)%{log-status}", d) // the layout is valid
	}
	t, err := compileTemplate(w3cLayout(directive), d)
	d.lines = []*template{t}
	return t, err
}

// isFlowHeader knows the names of the columns with which AWS opens a file of VPC flow logs.
func isFlowHeader(line []byte) bool {
	return ascii.HasPrefix(line, "version ") && bytes.Contains(line, []byte(" srcaddr "))
}

func w3cLayout(directive []byte) string {
	columns := strings.Fields(string(directive))[1:]
	for i, name := range columns {
		switch columns[i] = "%{" + strings.NewReplacer("(", "-", ")", "").Replace(name); {
		case name == "x-edge-request-id":
			columns[i] = "%{request_id"
		case directive[1] == 'f':
			columns[i] += ":text"
		}
		columns[i] += "}"
	}
	if directive[1] == 'f' {
		return strings.Join(columns, "\t")
	}
	return strings.Join(columns, " ")
}

// isRemark knows a line that is about the file and no event: a directive of the W3C format, or, among
// JSON records, a comment or the Markdown fence around records that were pasted from a ticket.
func (f *Format) isRemark(line []byte) bool {
	switch line[0] {
	case '#', 'v':
		return (line[0] == '#' || isFlowHeader(line)) && len(f.templates) > 0 && f.templates[0].definition.file.Name == w3cFormat
	case '/':
		return f.json && !f.unsampled && ascii.HasPrefix(line, "//")
	case '`':
		return f.json && ascii.HasPrefix(line, "```") && ascii.Skip(line, 3, ascii.IsLower) == len(line)
	default:
		return false
	}
}
