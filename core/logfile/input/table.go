package input

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// tableConverter knows a CSV export by its header: names, of which some play a
// role. Only a file named as a table may have title rows above that.
func tableConverter(start []byte, name string) converter {
	named := strings.Contains(strings.ToLower(name), ".csv") || strings.Contains(strings.ToLower(name), ".tsv")
	if isPostgresRow(start) {
		return func(dst *bufio.Writer, src io.Reader) error {
			return convertTable(dst, io.MultiReader(strings.NewReader(postgresHeader), src), ',', 0, 2)
		}
	}
	above := 0
	for line := range bytes.Lines(start) {
		for _, comma := range ",;\t" {
			if bytes.ContainsRune(line, comma) && line[0] != '{' && isHeader(line, comma, named) {
				return func(dst *bufio.Writer, src io.Reader) error { return convertTable(dst, src, comma, above, 1-above) }
			}
		}
		if above++; above > 8 || !named && !IsRemark(line) && !bytes.HasPrefix(line, []byte("sep=")) {
			break
		}
	}
	return nil
}

// postgresHeader names the columns of PostgreSQL's csvlog as its jsonlog does.
const postgresHeader = "timestamp,user,dbname,pid,remote_host,session_id,line_num,ps,session_start,vxid,txid,error_severity,state_code,message," +
	"detail,hint,internal_query,internal_position,context,statement,cursor_position,location,application_name,backend_type,leader_pid,query_id\n"

// isPostgresRow looks for a time, and for a level and an SQLSTATE in their columns.
func isPostgresRow(start []byte) bool {
	if len(start) < 30 || start[4] != '-' || start[19] != '.' {
		return false
	}
	cells, err := newTableReader(bytes.NewReader(start), ',').Read()
	return err == nil && len(cells) >= 22 && len(cells[12]) == 5 && cells[11] != "" && strings.Trim(cells[11], "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func newTableReader(src io.Reader, comma rune) *csv.Reader {
	r := csv.NewReader(src)
	r.Comma, r.LazyQuotes, r.FieldsPerRecord, r.ReuseRecord, r.TrimLeadingSpace = comma, true, -1, true, comma != '\t'
	return r
}

func isHeader(line []byte, comma rune, named bool) bool {
	cells, err := newTableReader(bytes.NewReader(line), comma).Read()
	if err != nil {
		return false
	}
	names := columnNames(cells)
	if len(names) < 2 || slices.ContainsFunc(names, func(name string) bool {
		return len(name) > 120 || name != "" && unicode.IsDigit(rune(name[0])) || !named && strings.ContainsAny(name, " =:[")
	}) {
		return false
	}
	roles := 0
	for _, role := range logs.Roles {
		if len(parse.FieldsFor(role, names)) > 0 {
			roles++
		}
	}
	return roles >= 2 || roles == 1 && (named || slices.Contains(names, "_source"))
}

// columnNames undoes what Dashboards does to names: "_source.log\.level".
func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(cell), `\.`, "."), "_source.")
	}
	return names
}

// convertTable writes each row as a JSON object, on the line where it started.
// above lines precede the header, and firstLine is the input's first, counting the header as 1.
func convertTable(dst *bufio.Writer, src io.Reader, comma rune, above, firstLine int) error {
	in := bufio.NewReader(src)
	for range above {
		if _, err := in.ReadBytes('\n'); err != nil {
			return err
		}
	}
	table := newTableReader(in, comma)
	header, err := table.Read()
	if err != nil {
		return err
	}
	header = slices.Clone(header)
	names := columnNames(header)
	times, messages := columnsFor(logs.RoleTimestamp, names), columnsFor(logs.RoleMessage, names)
	var object []byte
	for line := firstLine; ; {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// The header stands again in exports that were joined.
		if slices.Equal(cells, header) || len(cells) == 1 && strings.HasPrefix(cells[0], "```") || isTotal(cells, messages) {
			continue
		}
		if line <= 2 && takeUnits(names, cells) {
			continue
		}
		for i, cell := range cells {
			if comma == ';' { // where the comma is the decimal mark
				cells[i] = withDecimalPoint(cell)
			}
			if slices.Contains(times, i) {
				cells[i] = withoutSerial(cells[i])
			}
		}
		object = object[:0]
		for start, _ := table.FieldPos(0); line < start; line++ {
			object = append(object, '\n')
		}
		if _, err := dst.Write(append(appendRow(object, names, cells), '\n')); err != nil {
			return err
		}
		line++
	}
}

func columnsFor(role logs.Role, names []string) (columns []int) {
	for _, name := range parse.FieldsFor(role, names) {
		columns = append(columns, slices.Index(names, name))
	}
	return columns
}

// isTotal knows the row of sums that a spreadsheet has below its data: a label, numbers and no message.
func isTotal(cells []string, messages []int) bool {
	labelled := false
	for i, cell := range cells {
		switch cell = strings.TrimSpace(cell); strings.ToLower(strings.TrimSuffix(cell, ":")) {
		case "":
		case "total", "totals", "grand total", "subtotal", "sum":
			labelled = labelled || i == 0 || !slices.Contains(messages, i)
		default:
			if strings.Trim(cell, "0123456789.,- ") != "" {
				return false
			}
		}
	}
	return labelled
}

// takeUnits knows a row that holds nothing but units of time, and adds them to the names that lack one.
func takeUnits(names, cells []string) bool {
	unitOf := func(cell string) string { return strings.Trim(cell, " []()") }
	isUnit := func(cell string) bool { return slices.Contains([]string{"ns", "us", "ms", "s"}, unitOf(cell)) }
	if !slices.ContainsFunc(cells, isUnit) || slices.ContainsFunc(cells, func(cell string) bool { return unitOf(cell) != "" && !isUnit(cell) }) {
		return false
	}
	for _, i := range columnsFor(logs.RoleDuration, names) {
		if _, settled := parse.DurationUnit(names[i]); !settled && i < len(cells) && isUnit(cells[i]) {
			names[i] += "_" + unitOf(cells[i])
		}
	}
	return true
}

func withDecimalPoint(cell string) string {
	if whole, fraction, _ := strings.Cut(cell, ","); ascii.All(whole, ascii.IsDigit) && ascii.All(fraction, ascii.IsDigit) {
		return whole + "." + fraction
	}
	return cell
}

// withoutSerial spells out a time that a spreadsheet saved as days since 1900: a date from 1970
// to 2100, a time of day, or both. Such a number is too small to be a count of seconds.
func withoutSerial(cell string) string {
	const day1970, day2100 = 25569, 73051
	if len(cell) < 3 || cell[1] != '.' && cell[1] != ',' && len(cell) > 5 && cell[5] != '.' && cell[5] != ',' {
		return cell
	}
	days, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	at := time.UnixMilli(int64(math.Round((days - day1970) * 24 * 60 * 60 * 1000))).UTC()
	switch {
	case err != nil, !(days >= 0 && days < 1 || days >= day1970 && days < day2100):
		return cell
	case days < 1:
		return at.Format("15:04:05.000")
	case days == math.Trunc(days):
		return at.Format(time.DateOnly)
	default:
		return at.Format("2006-01-02 15:04:05.000")
	}
}

func appendRow(object []byte, names, cells []string) []byte {
	mark := byte('{')
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); cell == "" || cell == "-" || cell == "(empty)" {
			continue
		}
		var name string
		if i < len(names) && names[i] != "" {
			name = names[i]
		} else {
			name = "column" + strconv.Itoa(i+1)
		}
		object, mark = append(appendString(append(object, mark), name), ':'), ','
		if name == "_source" && json.Valid([]byte(cell)) {
			object = append(object, strings.ReplaceAll(cell, "\n", " ")...)
		} else {
			object = appendString(object, cell)
		}
	}
	if mark == ',' {
		object = append(object, '}')
	}
	return object
}

func appendString(dst []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return append(append(append(dst, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // a string always can be
	return append(dst, quoted...)
}
