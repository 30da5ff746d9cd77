// Every key that the slurm.conf of Slurm 22.05 to 26.05 takes, each followed by a blank.
#pragma once

#include <array>
#include <string_view>

namespace fathom::select {

struct KnownKeys {
    std::string_view where;
    std::string_view bearing; // on who starts when
    std::string_view others;
};

// Of each Scope.
inline constexpr std::array known_keys{
    KnownKeys{
        .where = "",
        .bearing =
            "AccountingStorageEnforce AllowSpecResourcesUsage BurstBufferType ClusterName "
            "CompleteWait DefCPUPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode DownNodes "
            "FairShareDampeningFactor FederationParameters JobRequeue JobSubmitPlugins Licenses "
            "LicenseParameters MaxBatchRequeue MaxMemPerCPU MaxMemPerNode MCSPlugin "
            "NodeFeaturesPlugins OverTimeLimit PowerPlugin PreemptExemptTime PreemptMode "
            "PreemptParameters PreemptType PriorityCalcPeriod PriorityDecayHalfLife "
            "PriorityFavorSmall PriorityFlags PriorityMaxAge PriorityParameters "
            "PrioritySiteFactorPlugin PriorityType PriorityUsageResetPeriod PriorityWeightAge "
            "PriorityWeightAssoc PriorityWeightFairshare PriorityWeightJobSize "
            "PriorityWeightPartition PriorityWeightQOS PriorityWeightTRES ResvOverRun "
            "SchedulerParameters SchedulerTimeSlice SchedulerType SelectType SelectTypeParameters "
            "SuspendProgram SuspendTime TopologyParam TopologyPlugin ",
        .others =
            "AccountingStorageBackupHost AccountingStorageExternalHost AccountingStorageHost "
            "AccountingStorageLoc AccountingStorageParameters AccountingStoragePass "
            "AccountingStoragePort AccountingStorageTRES AccountingStorageType "
            "AccountingStorageUser "
            "AccountingStoreFlags AccountingStoreJobComment AcctGatherEnergyType "
            "AcctGatherFilesystemType AcctGatherInfinibandType AcctGatherInterconnectType "
            "AcctGatherNodeFreq AcctGatherProfileType AuthAltParameters AuthAltTypes AuthInfo "
            "AuthType BackupAddr BackupController BatchStartTimeout BcastExclude BcastParameters "
            "BurstBufferParameters CertgenParameters CertgenType CertmgrParameters CertmgrType "
            "CliFilterParameters CliFilterPlugins CommunicationParameters ControlAddr "
            "ControlMachine "
            "CoreSpecPlugin CpuFreqDef CpuFreqGovernors CredType CryptoType DataParserParameters "
            "DebugFlags DependencyParameters DisableRootJobs EioTimeout EnforcePartLimits Epilog "
            "EpilogMsgTime EpilogSlurmctld EpilogTimeout ExtSensorsFreq ExtSensorsType "
            "FastSchedule "
            "FirstJobId FrontendName GetEnvTimeout GpuFreqDef GresTypes GroupUpdateForce "
            "GroupUpdateTime HashPlugin HealthCheckInterval HealthCheckNodeState "
            "HealthCheckProgram "
            "HealthCheckTimeout HttpParserType InactiveLimit InteractiveStepOptions "
            "JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType JobCompHost JobCompLoc "
            "JobCompParams JobCompPass JobCompPassScript JobCompPort JobCompType JobCompUser "
            "JobContainerType JobCredentialPrivateKey JobCredentialPublicCertificate JobFileAppend "
            "KeepAliveTime KillOnBadExit KillWait LaunchParameters LaunchType LogTimeFormat "
            "MailDomain MailProg MaxArraySize MaxDBDMsgs MaxJobCount MaxJobId MaxNodeCount "
            "MaxStepCount MaxTasksPerNode MCSParameters MessageTimeout MetricsAuthUsers "
            "MetricsParameters MetricsType MinJobAge MpiDefault MpiParams NamespaceType PluginDir "
            "PlugStackConfig PowerAction PowerParameters PrEpParameters PrEpPlugins "
            "PrioritySiteFactorParameters PrivateData ProctrackType Prolog PrologEpilogTimeout "
            "PrologFlags PrologSlurmctld PrologTimeout PropagatePrioProcess "
            "PropagateResourceLimits "
            "PropagateResourceLimitsExcept RebootProgram ReconfigFlags RequeueExit RequeueExitHold "
            "ResumeFailProgram ResumeProgram ResumeRate ResumeTimeout ResvEpilog ResvProlog "
            "ReturnToService RoutePlugin SallocDefaultCommand SbcastParameters SchedulerAuth "
            "ScronParameters SlurmctldAddr SlurmctldDebug SlurmctldHost "
            "SlurmctldHttpAuthParameters "
            "SlurmctldLogFile SlurmctldParameters SlurmctldPidFile SlurmctldPlugstack "
            "SlurmctldPort "
            "SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg SlurmctldSyslogDebug SlurmctldTimeout "
            "SlurmdDebug SlurmdHttpAuthParameters SlurmdLogFile SlurmdParameters SlurmdPidFile "
            "SlurmdPort SlurmdSpoolDir SlurmdSyslogDebug SlurmdTimeout SlurmdUser "
            "SlurmSchedLogFile "
            "SlurmSchedLogLevel SlurmUser SrunEpilog SrunPortRange SrunProlog StateSaveLocation "
            "SuspendExcNodes SuspendExcParts SuspendExcStates SuspendRate SuspendTimeout "
            "SwitchParameters SwitchType TaskEpilog TaskPlugin TaskPluginParam TaskProlog "
            "TCPTimeout "
            "TLSParameters TLSType TmpFS TrackWCKey TreeWidth UnkillableStepProgram "
            "UnkillableStepTimeout UrlParserType UsePAM VSizeFactor WaitTime X11Parameters "},
    KnownKeys{
        .where = " in SchedulerParameters",
        .bearing =
            "assoc_limit_stop batch_sched_delay bb_array_stage_cnt bf_allow_magnetic_slot "
            "bf_busy_nodes bf_continue bf_hetjob_immediate bf_hetjob_prio bf_interval "
            "bf_job_part_count_reserve bf_licenses bf_max_job_array_resv bf_max_job_assoc "
            "bf_max_job_part bf_max_job_start bf_max_job_test bf_max_job_user bf_max_job_user_part "
            "bf_max_time bf_min_age_reserve bf_min_prio_reserve bf_node_space_size "
            "bf_one_resv_per_job bf_resolution bf_running_job_reserve bf_topopt_enable "
            "bf_topopt_iterations bf_window bf_window_linear bf_yield_interval bf_yield_sleep "
            "build_queue_timeout default_queue_depth defer defer_batch delay_boot "
            "extra_constraints "
            "max_rpc_cnt max_sched_time max_switch_wait pack_serial_at_end partition_job_depth "
            "preempt_reorder_count preempt_strict_order preempt_youngest_first "
            "reduce_completing_frag "
            "requeue_delay sched_interval sched_max_job_start sched_min_interval spec_cores_first "
            "time_min_as_soft_limit ",
        .others =
            "allow_zero_lic correspond_after_task_cnt disable_hetjob_steps disable_job_shrink "
            "enable_hetjob_steps enable_job_state_cache enable_user_top "
            "ignore_constraint_validation "
            "ignore_numa ignore_prefer_validation kill_invalid_depend max_array_tasks "
            "max_depend_depth max_script_size max_submit_line_size no_backup_scheduling "
            "no_env_cache "
            "nohold_on_prolog_fail requeue_setup_env_fail salloc_wait_nodes sbatch_wait_nodes "
            "step_retry_count step_retry_time whole_hetjob "},
    KnownKeys{
        .where = " of nodes",
        .bearing =
            "NodeName Boards CoreSpecCount CoresPerSocket CPUs CpuSpecList Feature Features Gres "
            "MemSpecLimit Procs RealMemory RestrictedCoresPerGPU Sockets SocketsPerBoard State "
            "SuspendTime ThreadsPerCore Topology Weight ",
        .others = "BcastAddr CpuBind GresConf NodeAddr NodeHostname Parameters Port Reason TmpDisk "
                  "TRESWeights "},
    KnownKeys{.where = " of node sets", .bearing = "NodeSet Feature Nodes ", .others = ""},
    KnownKeys{
        .where = " of partitions",
        .bearing =
            "PartitionName AllowAccounts AllowGroups AllowQos Alternate DefCPUPerGPU DefMemPerCPU "
            "DefMemPerGPU DefMemPerNode Default DefaultTime DenyAccounts DenyQos Exclusive "
            "ExclusiveTopo ExclusiveUser GraceTime LLN MaxCPUsPerNode MaxCPUsPerSocket "
            "MaxMemPerCPU "
            "MaxMemPerNode MaxNodes MaxTime MinNodes Nodes Nodes+ OverSubscribe OverTimeLimit "
            "PowerDownOnIdle PreemptMode Priority PriorityJobFactor PriorityTier QOS ReqResv "
            "RootOnly "
            "SelectTypeParameters Shared State SuspendTime TRESBillingWeights Topology ",
        .others = "AllocNodes CpuBind DisableRootJobs Hidden ResumeTimeout SuspendTimeout "},
};

} // namespace fathom::select
