package parse

import (
	"slices"
	"strings"

	"github.com/buger/jsonparser"
)

// A file may hold JSON records that are no log events, such as spans, between its lines.

// Sorter gives a number above 0 for each kind of record to set aside, given a test of
// whether it has a field, or an object, of some dotted name. It gives 0 for a log record.
type Sorter func(has func(field string) bool) (kind int)

// SetAside makes the parser pass over the lines that sort picks. Each ends the event before it.
// It must be called before the parser is used.
func (p *Parser) SetAside(sort Sorter) { p.sort = sort }

func (p *Parser) kindOf(paths []string) int {
	if p.sort == nil {
		return 0
	}
	return p.sort(func(field string) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			rest, found := strings.CutPrefix(path, field)
			return found && (rest == "" || rest[0] == '.')
		})
	})
}

// firstIfAside gives the first record of a list, such as Zipkin's export, if that is one to set aside. It leaves any other line as it is.
func (p *Parser) firstIfAside(line []byte) []byte {
	if rest := line[blanksEnd(line, 1):]; opensObject(rest) {
		if first, _, _, err := jsonparser.Get(rest); err == nil && p.leaves.json(first) && p.kindOf(strings.Split(string(p.leaves.names), "\x00")) > 0 {
			return first
		}
	}
	return line
}

// Kind is the Sorter's kind for a line, in a file of any format.
func (p *Parser) Kind(line []byte) int {
	if line = trimLine(line); len(line) == 0 || line[0] != '{' {
		return 0
	}
	r := &p.records[0]
	if r.reset(p, line); p.formats == nil {
		p.formats = builtin()
	}
	if l := p.split(r, line); l != nil {
		return l.shape.kind
	}
	return 0
}
