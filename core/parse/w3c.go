package parse

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
)

const w3cFormat = "w3c"

// w3cTemplates gives a template for each list of columns that the start of a file declares, as the
// W3C extended format of IIS and CloudFront does with "#Fields:", and Zeek with "#fields".
func w3cTemplates(sample io.ReaderAt, formats *Formats) (templates []*template) {
	var first [256]byte
	n, _ := sample.ReadAt(first[:], 0)
	if head := bytes.TrimSpace(trimLine(first[:n])); ascii.At(head, 0) != '#' && !isFlowHeader(head) || formats.forced != "" && formats.forced != w3cFormat {
		return nil
	}
	start := make([]byte, SampleBytes)
	n, _ = sample.ReadAt(start, 0) // the survey reports a failure
	var seen []string
	for line := range bytes.Lines(start[:n]) {
		if line = trimLine(line); len(line) < 8 || !ascii.EqualFold(line[:7], "#fields") && !isFlowHeader(line) || slices.Contains(seen, string(line)) {
			continue
		}
		seen = append(seen, string(line))
		d := &definition{file: definitionFile{Name: w3cFormat, UTC: true}, unit: time.Millisecond}
		if bytes.Contains(line, []byte("x-edge-")) || line[1] == 'f' { // CloudFront and Zeek count seconds
			d.unit = time.Second
		}
		if isFlowHeader(line) {
			line = slices.Concat([]byte("#Fields: "), bytes.Replace(line, []byte(" start"), []byte(" timestamp"), 1))
			d.message, _ = compileTemplate("%(%{action} %)%(%{srcaddr}:%{srcport} to %{dstaddr}:%{dstport} %)%{log-status}", d) // the layout is valid
		}
		if t, err := compileTemplate(w3cLayout(line), d); err == nil {
			d.lines, templates = []*template{t}, append(templates, t)
		}
	}
	return templates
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
