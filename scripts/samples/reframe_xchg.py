"""ReFrame tests of the installed programs, which must be in PATH.

    reframe -c scripts/samples/reframe_xchg.py -S num_tasks=64 -r

With -S baseline=/path/to/baseline.csv, every size must also pass xchg_report accept.
"""

import shlex

import reframe as rfm
import reframe.utility.sanity as sn


@rfm.simple_test
class xchg_exchange(rfm.RunOnlyRegressionTest):
    benchmark = parameter(['alltoall', 'alltoallv', 'allgather'])
    baseline = variable(str, value='')
    tolerance = variable(str, value='10%')
    largest = variable(int, value=1048576)

    valid_systems = ['*']
    valid_prog_environs = ['*']
    sourcesdir = None
    num_tasks = 2
    keep_files = ['result.csv', 'report.html']

    @run_before('run')
    def set_commands(self):
        self.executable = f'xchg_{self.benchmark}'
        self.executable_opts = ['-m', str(self.largest), '--csv', 'result.csv']
        baseline_arguments = (['--baseline', self.baseline] if self.baseline
                              else ['--no-baseline'])
        self.postrun_cmds = [shlex.join([
            'xchg_report', 'accept', *baseline_arguments, 'result.csv', '--benchmark', self.benchmark,
            '-m', str(self.largest), '--tolerance', self.tolerance, '--html', 'report.html',
        ]) + ' >verdict.txt']

    @sanity_function
    def is_accepted(self):
        return sn.all([
            sn.assert_found(rf'^{self.largest}\s', self.stdout, 'the sweep ended early'),
            sn.assert_found(r'^(PASS|NO BASELINE):', 'verdict.txt', 'see report.html'),
        ])

    def get_latency(self, size):
        return sn.extractsingle(rf'^{size}\s+(\S+)', self.stdout, 1, float)

    @performance_function('us')
    def small_blocks(self):
        return self.get_latency(8)

    @performance_function('us')
    def large_blocks(self):
        return self.get_latency(self.largest)
