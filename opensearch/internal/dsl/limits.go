package dsl

// The server's default limits.
const (
	// MaxClauses stays below the 1,024 clauses that one query may have.
	MaxClauses = 900
	// MaxRegexp is the default of index.max_regex_length.
	MaxRegexp = 1000
	// MaxWildcard keeps a wildcard within what the server will compile.
	MaxWildcard = 100
	// UsualIgnoreAbove is the length past which a dynamic keyword drops a value.
	UsualIgnoreAbove = 256
	// MaxHits is the default of index.max_result_window, which Elasticsearch also applies to a list of ids.
	MaxHits = 10_000
)

// Refusals lists what a cluster has turned out not to accept. The zero value is a default cluster.
type Refusals struct {
	// Expensive stands for regexp and wildcard queries.
	Expensive bool
	// Phrases are refused by a text field without positions, which its type does not show.
	Phrases bool
	// SeqNo is set where documents have no _seq_no, as in some index modes of Elasticsearch.
	SeqNo bool
	// Clauses counts the queries that were refused for their size. Each one quarters the room.
	Clauses int
}

// Room is the number of clauses that a query may have.
func (r Refusals) Room() int { return MaxClauses >> (2 * r.Clauses) }
