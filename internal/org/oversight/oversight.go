// Package oversight lets people watch and steer what is done for them:
// approvals, tasks, execution records and the audit log.
package oversight

import (
	"slices"

	"atrium/internal/kernel"
	"atrium/internal/kernel/action"
)

type oversight struct{ *kernel.Kernel }

// Actions are the actions on the kernel's records.
func Actions(k *kernel.Kernel) []*action.Action {
	o := oversight{k}
	return slices.Concat(o.approvalActions(), o.disclosureActions(), o.taskActions(), o.executionActions())
}
