package devops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// A server with more than these has a problem.
const (
	mostDiskPercent   = 90
	mostMemoryPercent = 95
	mostLoadPerCPU    = 2
)

type checkup struct {
	onServer
	Application string `json:"application,omitempty" maxLength:"100" pattern:"^[A-Za-z0-9][A-Za-z0-9._-]*$" doc:"Check only this one."`
}

type health struct {
	Healthy      bool          `json:"healthy" doc:"Whether there are no problems."`
	Problems     []string      `json:"problems"`
	Machine      *machine      `json:"machine,omitempty" doc:"Absent if the server could not be checked."`
	Applications []application `json:"applications"`
	Log          string        `json:"log,omitempty" doc:"What the failing checks printed."`
}

type machine struct {
	UptimeSeconds int64   `json:"uptimeSeconds"`
	CPUs          int     `json:"cpus"`
	Load          float64 `json:"load" doc:"The average over five minutes."`
	MemoryPercent int64   `json:"memoryPercent" doc:"How much is in use."`
	Disks         []disk  `json:"disks" doc:"Those of the root and of the applications."`
}

type disk struct {
	Mount       string `json:"mount"`
	UsedPercent int64  `json:"usedPercent"`
	FreeBytes   int64  `json:"freeBytes"`
}

type application struct {
	Name       string `json:"name"`
	State      string `json:"state" enum:"healthy,unhealthy,undeployed"`
	Commit     string `json:"commit,omitempty" doc:"What is live."`
	Previous   string `json:"previous,omitempty" doc:"What was live before."`
	LastDeploy string `json:"lastDeploy,omitempty" enum:"running,live,fetch_failed,build_failed,rolled_back,rollback_failed,unhealthy,interrupted"`
}

func (s servers) checkHealth(ctx context.Context, c *action.Call, in checkup) (health, error) {
	r, err := s.script(ctx, c, in.onServer, "health.sh", in.Application)
	if err = unchanged(err); fault.Is(err, fault.Unavailable) {
		// That a server is down is what a health check is there to find.
		return health{Problems: []string{err.Error()}, Applications: []application{}, Log: r.log}, nil
	}
	if err != nil {
		return health{}, err
	}
	return healthOf(r), nil
}

func healthOf(r report) health {
	h := health{Machine: machineOf(r), Applications: []application{}, Log: r.log}
	for _, line := range r.facts["application"] {
		if f := strings.SplitN(line, ",", 5); len(f) == 5 {
			h.Applications = append(h.Applications, application{State: f[0], Commit: f[1], Previous: f[2], LastDeploy: f[3], Name: f[4]})
		}
	}
	slices.SortFunc(h.Applications, func(a, b application) int { return cmp.Compare(a.Name, b.Name) })

	h.Problems = h.Machine.problems()
	for _, a := range h.Applications {
		if a.State == "unhealthy" {
			h.Problems = append(h.Problems, a.Name+" fails its health check")
		}
		if a.LastDeploy == "interrupted" {
			h.Problems = append(h.Problems, "the last deployment of "+a.Name+" was interrupted")
		}
	}
	h.Healthy = len(h.Problems) == 0
	return h
}

// machineOf returns nil unless every figure could be read, since a zero would pass for good health.
func machineOf(r report) *machine {
	var m machine
	var total, available int64
	figures := strings.Join([]string{r.fact("uptime"), r.fact("cpus"), r.fact("load"), r.fact("memory")}, " ")
	if _, err := fmt.Sscan(figures, &m.UptimeSeconds, &m.CPUs, &m.Load, &total, &available); err != nil || total <= 0 {
		return nil
	}
	m.MemoryPercent = 100 * (total - available) / total
	for _, line := range r.facts["disk"] {
		var d disk
		var used, free int64
		if _, err := fmt.Sscan(line, &used, &free, &d.Mount); err != nil {
			return nil
		}
		d.UsedPercent, d.FreeBytes = 100*used/max(used+free, 1), free<<10
		if !slices.ContainsFunc(m.Disks, func(seen disk) bool { return seen.Mount == d.Mount }) {
			m.Disks = append(m.Disks, d)
		}
	}
	return &m
}

func (m *machine) problems() []string {
	if m == nil {
		return []string{"the server's load, memory and disks could not be read"}
	}
	problems := []string{}
	if m.Load > float64(mostLoadPerCPU*m.CPUs) {
		problems = append(problems, fmt.Sprintf("the load is %g on %d CPUs", m.Load, m.CPUs))
	}
	if m.MemoryPercent > mostMemoryPercent {
		problems = append(problems, fmt.Sprintf("%d%% of the memory is in use", m.MemoryPercent))
	}
	for _, d := range m.Disks {
		if d.UsedPercent > mostDiskPercent {
			problems = append(problems, fmt.Sprintf("the disk at %s is %d%% full", d.Mount, d.UsedPercent))
		}
	}
	return problems
}
