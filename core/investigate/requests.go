package investigate

// findInRequests looks at whole requests: where their time goes, and where they fail or turn off.
func (a *analysis) findInRequests() {}
