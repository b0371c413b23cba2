# Little but allocation: a cache of records, which are replaced at random.
use strict;

srand 1;
my ($count, @cache) = @ARGV;
for my $number (1 .. $count) {
    $cache[ rand $count / 4 ] = { name => 'x' x rand 200, scores => [ 0 .. rand 8 ], number => "#$number" };
}
print scalar(grep { $_ } @cache), " records\n";
