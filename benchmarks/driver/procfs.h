/* Memory figures from Linux's /proc and control group files. */
#ifndef XCHG_BENCHMARKS_DRIVER_PROCFS_H
#define XCHG_BENCHMARKS_DRIVER_PROCFS_H

/* The number after `key` at the start of a line, or NaN if there is none. */
double read_proc_value(const char *path, const char *key);

/* Bytes that the process can allocate before its memory cgroup (v1 or v2) or an ancestor reaches
 * its limit; infinity without a limit. Page cache counts as free, since the kernel reclaims it.
 * The arguments are normally /proc/self/cgroup and /sys/fs/cgroup. */
double get_cgroup_free_bytes(const char *membership_path, const char *mount_directory);

#endif
