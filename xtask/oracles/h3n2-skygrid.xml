<?xml version="1.0" standalone="yes"?>
<!-- BEAST 1.10's version of h3n2-skygrid.toml. `cargo xtask sequences beast` fills in the data. -->
<beast>
  <taxa id="taxa">{taxa}</taxa>
  <alignment id="alignment" dataType="nucleotide">{sequences}</alignment>
  <patterns id="patterns" from="1" strip="false"><alignment idref="alignment"/></patterns>

  <constantSize id="start" units="years"><populationSize><parameter value="1.0"/></populationSize></constantSize>
  <coalescentSimulator id="startingTree"><taxa idref="taxa"/><constantSize idref="start"/></coalescentSimulator>
  <treeModel id="treeModel">
    <coalescentTree idref="startingTree"/>
    <rootHeight><parameter id="treeModel.rootHeight"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="inner"/></nodeHeights>
    <nodeHeights internalNodes="true" rootNode="true"><parameter id="heights"/></nodeHeights>
  </treeModel>
  <treeLengthStatistic id="treeLength"><treeModel idref="treeModel"/></treeLengthStatistic>
  <gmrfSkyGridLikelihood id="skygrid">
    <populationSizes><parameter id="skygrid.logPopSize" dimension="50" value="0.0"/></populationSizes>
    <precisionParameter><parameter id="skygrid.precision" value="3.0" lower="0.0"/></precisionParameter>
    <numGridPoints><parameter value="49.0"/></numGridPoints>
    <cutOff><parameter value="1.5"/></cutOff>
    <populationTree><treeModel idref="treeModel"/></populationTree>
  </gmrfSkyGridLikelihood>

  <strictClockBranchRates id="clock"><rate><parameter id="clock.rate" value="0.005" lower="0.0"/></rate></strictClockBranchRates>
  <HKYModel id="hky">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies><parameter id="frequencies" value="0.25 0.25 0.25 0.25"/></frequencies>
      </frequencyModel>
    </frequencies>
    <kappa><parameter id="kappa" value="2.0" lower="0.0"/></kappa>
  </HKYModel>
  <siteModel id="siteModel">
    <substitutionModel><HKYModel idref="hky"/></substitutionModel>
    <gammaShape gammaCategories="4"><parameter id="alpha" value="0.5" lower="0.0"/></gammaShape>
  </siteModel>
  <treeDataLikelihood id="treeLikelihood" useAmbiguities="true">
    <partition><patterns idref="patterns"/><siteModel idref="siteModel"/></partition>
    <treeModel idref="treeModel"/>
    <strictClockBranchRates idref="clock"/>
  </treeDataLikelihood>

  <operators id="operators" optimizationSchedule="log">
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="kappa"/></scaleOperator>
    <deltaExchange delta="0.01" weight="1"><parameter idref="frequencies"/></deltaExchange>
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="alpha"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="clock.rate"/></scaleOperator>
    <upDownOperator scaleFactor="0.75" weight="3">
      <up><parameter idref="heights"/></up>
      <down><parameter idref="clock.rate"/></down>
    </upDownOperator>
    <subtreeLeap size="0.1" weight="139"><treeModel idref="treeModel"/></subtreeLeap>
    <fixedHeightSubtreePruneRegraft weight="14"><treeModel idref="treeModel"/></fixedHeightSubtreePruneRegraft>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="treeModel.rootHeight"/></scaleOperator>
    <uniformOperator weight="30"><parameter idref="inner"/></uniformOperator>
    <gmrfGridBlockUpdateOperator scaleFactor="1.0" weight="2"><gmrfSkyrideLikelihood idref="skygrid"/></gmrfGridBlockUpdateOperator>
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="skygrid.precision"/></scaleOperator>
  </operators>

  <mcmc id="mcmc" chainLength="10000000" autoOptimize="true">
    <joint id="joint">
      <prior id="prior">
        <logNormalPrior mu="1.0" sigma="1.25" offset="0.0"><parameter idref="kappa"/></logNormalPrior>
        <uniformPrior lower="0.0" upper="1.0"><parameter idref="frequencies"/></uniformPrior>
        <exponentialPrior mean="0.5" offset="0.0"><parameter idref="alpha"/></exponentialPrior>
        <exponentialPrior mean="0.01" offset="0.0"><parameter idref="clock.rate"/></exponentialPrior>
        <gammaPrior shape="0.001" scale="1000.0" offset="0.0"><parameter idref="skygrid.precision"/></gammaPrior>
        <gmrfSkyGridLikelihood idref="skygrid"/>
      </prior>
      <likelihood id="likelihood"><treeDataLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>
    <log id="fileLog" logEvery="2000" fileName="h3n2.log.txt">
      <parameter idref="treeModel.rootHeight"/>
      <treeLengthStatistic idref="treeLength"/>
      <parameter idref="skygrid.precision"/>
      <parameter idref="skygrid.logPopSize"/>
      <parameter idref="kappa"/>
      <parameter idref="alpha"/>
      <parameter idref="clock.rate"/>
    </log>
  </mcmc>
</beast>
