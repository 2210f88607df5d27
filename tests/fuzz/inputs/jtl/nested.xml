<?xml version="1.0" encoding="UTF-8"?>
<testResults version="1.2">
<httpSample t="120" lt="100" ct="10" ts="1700000000000" s="true" lb="home" rc="200" rm="OK" tn="Users 1-1" by="500" sby="90" ng="1" na="1"/>
<sample t="900" it="5" ts="1700000000200" s="true" lb="Buy" rc="200" tn="Users 1-2" sc="2" ec="1" na="2"><httpSample t="800" ts="1700000000200" s="true" lb="cart" rc="200"/></sample>
<httpSample t="30" ts="1700000002000" s="false" lb="pay" rc="200" na="2"><assertionResult><name>Paid</name><failure>true</failure><failureMessage>No &amp; no</failureMessage></assertionResult></httpSample>
</testResults>
