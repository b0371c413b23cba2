# Text handling, as SPEC's perlbench does: make up mail, parse it, and index its words.
# The argument is the number of mails.
use strict;

srand 1;
my $mails = shift;
my @words = map { join '', map { chr 97 + rand 26 } 0 .. 2 + rand 6 } 1 .. 5 * $mails;
sub phrase { join ' ', map { $words[ rand(rand @words) ] } 1 .. shift }

my (%index, %threads);
for my $number (1 .. $mails) {
    my $mail = sprintf "From: %s\@%s.example\nSubject: Re: %s\n\n%s\n",
        phrase(1), phrase(1), phrase(2), join "\n", map { phrase(9) } 1 .. 8;
    my ($head, $body) = split /\n\n/, $mail, 2;
    my %fields = $head =~ /^(\w+): (.*)$/mg;
    $fields{Subject} =~ s/^re:\s*//i;
    $body =~ s/\b([aeiou])(\w+)/\u$1$2/g;
    push @{ $index{ lc $_ } }, $number for $body =~ /\w+/g;
    push @{ $threads{ $fields{Subject} } }, { %fields, lines => [ split /\n/, $body ] };
}
my @common = sort { @{ $index{$b} } <=> @{ $index{$a} } or $a cmp $b } keys %index;
print scalar(keys %threads), " threads; the commonest word is $common[0]\n";
