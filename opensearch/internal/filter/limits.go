package filter

const (
	// maxScans bounds the words of a phrase that are looked for inside longer
	// words, and maxWholeWords those that are matched as they stand.
	maxScans      = 2
	maxWholeWords = 32
	// maxTemplateWords of a template narrow down the events that are read.
	maxTemplateWords = 8
	// maxAlternatives keeps a search for several values in a line within what the server will compile.
	maxAlternatives = 6
	// MaxSearchedFields bounds the fields in which text is looked for. Among more, those in use are taken.
	MaxSearchedFields = 100

	// A level mark must have been seen in minMarked lines, within their first maxHeader bytes.
	minMarked = 3
	maxHeader = 400
	maxMarks  = 12
)
