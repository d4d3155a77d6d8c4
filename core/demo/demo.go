// Package demo generates the logs of a made-up ticket shop on a bad afternoon.
// The same scenario always gives the same bytes.
package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
)

// Scenario is one incident, which follows the release of one service.
type Scenario struct {
	Name    string
	Summary string

	service, from, to string
}

// Scenarios lists the incidents, the default one first.
var Scenarios = []Scenario{
	{Name: "outage", Summary: "bookings start to fail across three services", service: "seats", from: "3.7.2", to: "3.8.0"},
	{Name: "silent", Summary: "tickets stop going out, and nothing logs an error", service: "notifier", from: "1.18.4", to: "1.19.0"},
	{Name: "slow", Summary: "seat maps get slow on two of six replicas, and nothing logs an error", service: "catalog", from: "2.4.1", to: "2.5.0"},
}

// The course of every scenario, from the start of its logs.
const (
	releasedAt = 22*time.Minute + 10*time.Second
	brokenAt   = 24*time.Minute + 38*time.Second
	length     = 45 * time.Minute
)

func start() time.Time { return time.Date(2026, time.May, 14, 14, 0, 0, 0, time.UTC) }

// Find gives the scenario of that name.
func Find(name string) (Scenario, error) {
	for _, scenario := range Scenarios {
		if scenario.Name == name {
			return scenario, nil
		}
	}
	return Scenario{}, fault.New(fault.InvalidParameter, "there is no demo scenario named %q", name).
		WithHint("Choose %s, %s or %s.", Scenarios[0].Name, Scenarios[1].Name, Scenarios[2].Name)
}

// Write writes a scenario's logs as JSON lines in time order.
func Write(w io.Writer, scenario string) error {
	found, err := Find(scenario)
	if err != nil {
		return err
	}
	shop := newShop(found)
	shop.live()
	return shop.writeTo(w)
}

// Status is what the shop's deploy API answered at some time.
type Status struct {
	At       time.Time
	Document json.RawMessage
}

// Statuses gives the deploy API's answer shortly before the scenario's release,
// and at the end of its logs. The documents have the fields service, version,
// deployedAt, replicas and poolSize.
func (s Scenario) Statuses() (before, after Status) {
	status := func(at, deployed time.Duration, version string, poolSize int) Status {
		return Status{At: start().Add(at), Document: fmt.Appendf(nil,
			`{"service":%q,"version":%q,"deployedAt":%q,"replicas":%d,"poolSize":%d}`,
			s.service, version, start().Add(deployed).Format(time.RFC3339), replicas, poolSize)}
	}
	poolSize := 40
	if s.service == "seats" {
		poolSize = 4
	}
	return status(releasedAt-2*time.Minute-10*time.Second, -53*time.Hour, s.from, 40), status(length, releasedAt, s.to, poolSize)
}
