package query

// BaselineChoice is the period that a caller asks to compare with, by name or by
// its ends. The zero value leaves the choice to the operation.
type BaselineChoice struct {
	Baseline     string `json:"baseline,omitempty" enum:"previous,yesterday,last-week" help:"Period to compare with"`
	BaselineFrom string `json:"baselineFrom,omitempty" max:"64" help:"Start of any other baseline"`
	BaselineTo   string `json:"baselineTo,omitempty" max:"64" help:"End of that baseline"`
}

// HasBaseline reports whether a choice was made.
func (c *BaselineChoice) HasBaseline() bool { return *c != BaselineChoice{} }

// DefaultBaseline takes a saved view's choice, unless the caller made one.
func (c *BaselineChoice) DefaultBaseline(saved BaselineChoice) {
	if !c.HasBaseline() {
		*c = saved
	}
}
