package logs

import "github.com/searchops-dev/searchops/core/fault"

// Schema lists the fields of an index, or those seen in a sample of the files.
type Schema struct {
	Coverage
	// Types holds the leaves, by path.
	Types []FieldType
	// Spans lists the indices or files among those named that hold spans.
	Spans []string
	// Formats names the format in which each of the sampled files is read, by file.
	Formats map[string]string
}

// FieldType describes one field.
type FieldType struct {
	Path string `json:"path"`
	// Type is the mapped type. Types that differ between indices are joined by "|".
	Type string `json:"type"`
	// Groupable is set when an Aggregation can group by the field.
	Groupable bool `json:"groupable"`
}

// Index is an index, alias, data stream or file. What is unknown is left empty.
type Index struct {
	Name string `json:"name"`
	// Kind is "index", "alias", "data_stream" or "file".
	Kind string `json:"kind"`
	// Spans names the layout of an index or file that holds spans.
	Spans     string `json:"spans,omitempty"`
	Health    string `json:"health,omitempty"`
	Status    string `json:"status,omitempty"`
	Documents *int64 `json:"documents,omitempty"`
	Bytes     *int64 `json:"bytes,omitempty"`
	Primaries int    `json:"primaryShards,omitempty"`
	Replicas  int    `json:"replicaShards,omitempty"`
}

// Status describes a source that could be reached.
type Status struct {
	Cluster      string          `json:"cluster,omitempty"`
	Node         string          `json:"node,omitempty"`
	Distribution string          `json:"distribution,omitempty"`
	Version      string          `json:"version,omitempty"`
	Health       *Health         `json:"health,omitempty"`
	Files        int             `json:"files,omitempty"`
	Bytes        int64           `json:"bytes,omitempty"`
	Warnings     []fault.Warning `json:"warnings"`
}

// Health is the state of a cluster's nodes and shards.
type Health struct {
	Status             string `json:"status"`
	Nodes              int    `json:"nodes"`
	DataNodes          int    `json:"dataNodes"`
	ActiveShards       int    `json:"activeShards"`
	ActivePrimaries    int    `json:"activePrimaryShards"`
	RelocatingShards   int    `json:"relocatingShards"`
	InitializingShards int    `json:"initializingShards"`
	UnassignedShards   int    `json:"unassignedShards"`
}
