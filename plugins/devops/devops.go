// Package devops deploys applications and looks after servers, over SSH.
//
// What an application runs is set on its server, in a folder of hooks. A caller
// only picks the application and the commit, so being allowed to deploy is not
// being allowed a shell. The work is done by the scripts in the folder host.
package devops

import (
	"embed"
	"time"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/action"
)

// Files are the plugin's folder.
//
//go:embed plugin.yaml skills
var Files embed.FS

type servers struct{ connections *connection.Connections }

type onServer struct {
	Connection string `json:"connection" minLength:"1" maxLength:"200" doc:"The name or id of the server's ssh connection."`
}

// Actions declares the plugin's actions.
func Actions(connections *connection.Connections) []*action.Action {
	s := servers{connections}
	return []*action.Action{
		action.Define(action.Spec[deployment, deployed]{
			ID: "application.deploy", Name: "Deploy an application",
			Description: "Deploy a branch, tag or commit of an application to a server: build it, restart it, check its health, and roll back if that fails.",
			Keywords:    "release ship rollout rollback production staging app service 部署 应用 发布 上线 回滚",
			Effect:      action.External, Level: action.Business, Who: action.Members, Long: true, TimeLimit: time.Hour,
			Pin: s.pinDeployment, Run: s.deploy,
		}),
		action.Define(action.Spec[imageBuild, image]{
			ID: "docker.build", Name: "Build a Docker image of an application",
			Description: "Build and tag a container image of an application on a server, ready to deploy.",
			Keywords:    "dockerfile package deploy 构建 镜像 容器 打包 部署 应用",
			Effect:      action.External, Level: action.System, Who: action.Members, Long: true, TimeLimit: time.Hour,
			Pin: s.pinImage, Run: s.buildImage,
		}),
		action.Define(action.Spec[checkup, health]{
			ID: "server.health_check", Name: "Check the health of a server and its applications",
			Description: "Check a server's load, memory and disks, and each application's health and live commit. Use it before and after you deploy an application.",
			Keywords:    "status uptime monitor down cpu host deploy 服务器 健康 状态 监控 磁盘 内存 负载 部署 应用",
			Effect:      action.Read, Level: action.Business, Who: action.Members, TimeLimit: time.Minute,
			Run: s.checkHealth,
		}),
		action.Define(action.Spec[command, commandResult]{
			ID: "ssh.execute", Name: "Run a command over SSH",
			Description: "Run any shell command on a remote server. It is the last resort, for when no other action does the job.",
			Keywords:    "terminal bash exec host 远程 执行 命令 服务器 终端",
			Effect:      action.External, Level: action.Raw, Who: action.Members, TimeLimit: longestCommand + 2*time.Minute,
			Asks: s.vetCommand, Run: s.execute,
		}),
	}
}
