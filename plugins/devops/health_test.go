package devops

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

func TestHealthReadsARealServer(t *testing.T) {
	f := start(t)
	f.host.AddApp("blog")
	f.host.Write("apps/blog/.outcome", "running\n")
	h := kerneltest.Must[health](f.Kernel, f.ada, "server.health_check", onProd(nil))
	require.NotNil(t, h.Machine, h)
	assert.Positive(t, h.Machine.CPUs)
	assert.Positive(t, h.Machine.UptimeSeconds)
	assert.Equal(t, "/", h.Machine.Disks[0].Mount)
	assert.Equal(t, []application{{Name: "blog", State: "undeployed", LastDeploy: "interrupted"}, {Name: "shop", State: "undeployed"}}, h.Applications)
	f.fails("server.health_check", in{"application": "nothing"}, fault.NotFound)
}

func TestHealthNamesEachProblem(t *testing.T) {
	with := func(load, memory, disk string) health {
		return healthOf(report{facts: map[string][]string{"uptime": {"60"}, "cpus": {"2"}, "load": {load}, "memory": {memory}, "disk": {disk, disk}}})
	}
	assert.True(t, with("4.00", "1000 50", "90 10 /").Healthy)
	assert.Equal(t, []string{"the load is 4.5 on 2 CPUs", "96% of the memory is in use", "the disk at / is 91% full"},
		with("4.50", "1000 40", "91 9 /").Problems)
	assert.False(t, with("", "", "1 9 /").Healthy, "missing figures are not good ones")
}
